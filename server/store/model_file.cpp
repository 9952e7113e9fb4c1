#include "store/model_file.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "store/file_header.hpp"
#include "store/model_message.hpp"

namespace boldloop {

void write_model(const Path& path, const Model& model, const v1::Provenance& provenance) {
  v1::Model message = to_message(model);
  about(path.string(), [&] { from_message(message); });  // Never write what cannot be read.
  *message.mutable_provenance() = provenance;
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

}  // namespace boldloop
