#pragma once

#include <memory>
#include <string>

#include "base/files.hpp"
#include "boldloop/v1/model.pb.h"
#include "signal/model.hpp"

namespace boldloop {

/// A file in the model format. It holds a model, a region or a participant's head.
struct ModelFile {
  std::shared_ptr<const ModelSpace> space;
  /// Null for a region or a head.
  std::shared_ptr<const Model> model;
  v1::Provenance provenance;
  /// The file's checksum, which names it in journals.
  std::string hash;
  /// The whole file, so that a session can keep the very one that it used.
  std::string bytes;

  [[nodiscard]] bool is_region() const;
  /// The space's reference image, which is all that a head has.
  [[nodiscard]] std::shared_ptr<const Image> reference() const {
    return {space, &space->reference};
  }
  /// The same model or region in a like space.
  [[nodiscard]] ModelFile in(ModelSpace other) const;
};

/// Stamped with the time and our version.
ModelFile make_model_file(const Model& model, const v1::Provenance& provenance);
/// The region is the space's mask. These two have no time, so that equal ones have equal hashes.
ModelFile make_region_file(const ModelSpace& space, v1::Provenance provenance);
ModelFile make_head_file(const Image& scan);

/// Makes the model's file, and writes it atomically.
void write_model(const Path& path, const Model& model, const v1::Provenance& provenance);

/// These throw unless the file is whole and consistent.
ModelFile parse_model_file(std::string bytes);
ModelFile read_model_file(const Path& path);
/// The same, but it also throws for a region or a head.
ModelFile read_model(const Path& path);

/// Throws if what lives in this space cannot be applied to anyone as it is.
void require_usable(const ModelSpace& space);
ModelFile read_usable_model(const Path& path);

}  // namespace boldloop
