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

/// Atomically, and stamped with the time and our version.
void write_model(const Path& path, const Model& model, const v1::Provenance& provenance);

/// Throws unless the file is whole and consistent.
ModelFile read_model(const Path& path);

/// The same, but also throws if the model cannot decode anyone as it is.
ModelFile read_usable_model(const Path& path);

}  // namespace boldloop
