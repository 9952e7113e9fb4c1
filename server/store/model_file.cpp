#include "store/model_file.hpp"

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/version.hpp"
#include "store/file_header.hpp"
#include "store/model_message.hpp"

namespace boldloop {

ModelFile make_model_file(const Model& model, const v1::Provenance& provenance) {
  v1::Model message = to_message(model);
  *message.mutable_provenance() = provenance;
  message.mutable_provenance()->set_software_version(software_version());
  // So that the same mask and reference always have the same hash.
  if (provenance.classifier() != kRegionKind)
    message.mutable_provenance()->set_created_unix_s(unix_now_ns() / std::nano::den);
  // Never make what cannot be read.
  return parse_model(kModelHeader.wrap(message.SerializeAsString()));
}

void write_model(const Path& path, const Model& model, const v1::Provenance& provenance) {
  write_file_atomically(
      path, about(path.string(), [&] { return make_model_file(model, provenance); }).bytes);
}

ModelFile parse_model(std::string bytes) {
  const auto body = kModelHeader.unwrap(bytes);
  v1::Model message;
  if (!body || !message.ParseFromArray(body->data(), static_cast<int>(body->size()))) {
    throw Error(
        "the model is damaged or cut short; its checksum does not match. Copy it again, or train "
        "it again.");
  }
  return {.model = std::make_shared<Model>(from_message(message)),
          .provenance = message.provenance(),
          .hash = bytes.substr(FileHeader::kBytes, Hasher::kHexLength),
          .bytes = std::move(bytes)};
}

ModelFile read_model(const Path& path) {
  constexpr std::size_t kMaxModelBytes = 1024 * kMegabyte;
  kModelHeader.require(path);
  std::string bytes = read_file(path, kMaxModelBytes);
  return about(path.string(), [&] { return parse_model(std::move(bytes)); });
}

void require_usable(const Model& model) {
  const ModelSpace& space = *model.space;
  if (space.group && space.group->mirrors && !space.adaptation) {
    throw Error(
        "its people were mirrored by their affected side, so it needs the patient's. Make a model "
        "for them with `boldloop adapt --affected-side`.");
  }
}

ModelFile read_usable_model(const Path& path) {
  ModelFile file = read_model(path);
  about(path.string(), [&] { require_usable(*file.model); });
  return file;
}

}  // namespace boldloop
