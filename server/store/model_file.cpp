#include "store/model_file.hpp"

#include <ratio>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/version.hpp"
#include "store/fields.hpp"
#include "store/file_header.hpp"
#include "store/model_message.hpp"
#include "store/space_message.hpp"

namespace boldloop {
namespace {

// What stands in the provenance in place of a classifier.
constexpr const char* kRegionKind = "region";
constexpr const char* kHeadKind = "head";

ModelFile file_of(v1::Model message, const v1::Provenance& provenance) {
  *message.mutable_provenance() = provenance;
  message.mutable_provenance()->set_software_version(software_version());
  // Never make what cannot be read.
  return parse_model_file(kModelHeader.wrap(message.SerializeAsString()));
}

ModelFile space_file(const ModelSpace& space, v1::Provenance provenance, const char* kind) {
  v1::Model message;
  put_space(space, message);
  provenance.set_classifier(kind);
  return file_of(std::move(message), provenance);
}

}  // namespace

bool ModelFile::is_region() const { return provenance.classifier() == kRegionKind; }

ModelFile ModelFile::in(ModelSpace other) const {
  return model ? make_model_file(model->in(std::move(other)), provenance)
               : make_region_file(other, provenance);
}

ModelFile make_model_file(const Model& model, const v1::Provenance& provenance) {
  v1::Provenance stamped = provenance;
  stamped.set_created_unix_s(unix_now_ns() / std::nano::den);
  return file_of(to_message(model), stamped);
}

ModelFile make_region_file(const ModelSpace& space, v1::Provenance provenance) {
  return space_file(space, std::move(provenance), kRegionKind);
}

ModelFile make_head_file(const Image& scan) {
  return space_file({.reference = scan}, {}, kHeadKind);
}

void write_model(const Path& path, const Model& model, const v1::Provenance& provenance) {
  write_file_atomically(
      path, about(path.string(), [&] { return make_model_file(model, provenance); }).bytes);
}

ModelFile parse_model_file(std::string bytes) {
  const auto body = kModelHeader.unwrap(bytes);
  v1::Model message;
  if (!body || !message.ParseFromArray(body->data(), static_cast<int>(body->size()))) {
    throw Error(
        "the model is damaged or cut short; its checksum does not match. Copy it again, or train "
        "it again.");
  }
  const auto space = std::make_shared<const ModelSpace>(space_of(message));
  const std::string& kind = message.provenance().classifier();
  fields::require(kind == kHeadKind || !space->mask.empty(), "mask");
  return {.space = space,
          .model = kind == kRegionKind || kind == kHeadKind
                       ? nullptr
                       : std::make_shared<Model>(from_message(message, space)),
          .provenance = message.provenance(),
          .hash = bytes.substr(FileHeader::kBytes, Hasher::kHexLength),
          .bytes = std::move(bytes)};
}

ModelFile read_model_file(const Path& path) {
  constexpr std::size_t kMaxModelBytes = 1024 * kMegabyte;
  kModelHeader.require(path);
  std::string bytes = read_file(path, kMaxModelBytes);
  return about(path.string(), [&] { return parse_model_file(std::move(bytes)); });
}

ModelFile read_model(const Path& path) {
  ModelFile file = read_model_file(path);
  if (!file.model) {
    throw Error("{}: it holds a study's {}, not a trained model. Give one that `train` wrote.",
                path.string(), file.provenance.classifier());
  }
  return file;
}

void require_usable(const ModelSpace& space) {
  if (space.group && space.group->mirrors && !space.adaptation) {
    throw Error(
        "its people were mirrored by their affected side, so it needs the patient's. Make a model "
        "for them with `boldloop adapt --affected-side`.");
  }
}

ModelFile read_usable_model(const Path& path) {
  ModelFile file = read_model(path);
  about(path.string(), [&] { require_usable(*file.space); });
  return file;
}

}  // namespace boldloop
