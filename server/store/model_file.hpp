#pragma once

#include <memory>
#include <string>

#include "base/files.hpp"
#include "boldloop/v1/model.pb.h"
#include "pipeline/model.hpp"

namespace boldloop {

struct ModelFile {
  std::shared_ptr<const Model> model;
  v1::Provenance provenance;
  /// The file's checksum, which names this model in journals.
  std::string hash;
  /// The whole file, so that a session can keep the very model that it used.
  std::string bytes;
};

/// The classifier in the provenance of a model that is a region's mean.
inline constexpr const char* kRegionKind = "region";

/// Stamped with the time and our version.
ModelFile make_model_file(const Model& model, const v1::Provenance& provenance);
/// The same, written atomically.
void write_model(const Path& path, const Model& model, const v1::Provenance& provenance);

/// These throw unless the file is whole and consistent.
ModelFile parse_model(std::string bytes);
ModelFile read_model(const Path& path);

/// Throws if the model cannot decode anyone as it is.
void require_usable(const Model& model);
ModelFile read_usable_model(const Path& path);

}  // namespace boldloop
