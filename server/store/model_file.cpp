#include "store/model_file.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/version.hpp"
#include "store/file_header.hpp"
#include "store/model_message.hpp"

namespace boldloop {

void write_model(const Path& path, const Model& model, const v1::Provenance& provenance) {
  v1::Model message = to_message(model);
  about(path.string(), [&] { from_message(message); });  // Never write what cannot be read.
  *message.mutable_provenance() = provenance;
  message.mutable_provenance()->set_software_version(software_version());
  message.mutable_provenance()->set_created_unix_s(unix_now_ns() / std::nano::den);
  const std::string body = message.SerializeAsString();
  write_file_atomically(path, kModelHeader.bytes() + hash_hex(body) + body);
}

ModelFile read_model(const Path& path) {
  constexpr std::size_t kMaxModelBytes = 1024 * kMegabyte;
  kModelHeader.require(path);
  ModelFile file{.bytes = read_file(path, kMaxModelBytes)};
  file.hash = file.bytes.substr(FileHeader::kBytes, Hasher::kHexLength);
  const auto body = std::string_view(file.bytes).substr(FileHeader::kBytes + file.hash.size());
  v1::Model message;
  if (hash_hex(body) != file.hash ||
      !message.ParseFromArray(body.data(), static_cast<int>(body.size()))) {
    throw Error(
        "{}: the model is damaged or cut short; its checksum does not match. Copy it "
        "again, or train it again.",
        path.string());
  }
  file.model = about(path.string(), [&] { return std::make_shared<Model>(from_message(message)); });
  file.provenance = message.provenance();
  return file;
}

ModelFile read_usable_model(const Path& path) {
  ModelFile file = read_model(path);
  const ModelSpace& space = *file.model->space;
  if (space.group && space.group->mirrors && !space.adaptation) {
    throw Error(
        "{}: its people were mirrored by their affected side, so it needs the patient's. Make a "
        "model for them with `boldloop adapt --affected-side`.",
        path.string());
  }
  return file;
}

}  // namespace boldloop
