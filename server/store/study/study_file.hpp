#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "boldloop/v1/study.pb.h"
#include "store/output_settings.hpp"

namespace boldloop {

/// Where a model or a region comes from. Each may be empty.
struct SourceFiles {
  /// A model, or a mask as FILE[:LABELS or :PROBABILITY].
  Path file;
  /// The scan that the mask was drawn on, or else the template.
  Path reference;
  Path template_image;

  /// With "{participant}" filled in.
  [[nodiscard]] SourceFiles of(const std::string& participant) const;
};

struct StudyFile {
  v1::Study settings;
  std::string text;
  /// By source.
  std::map<std::string, SourceFiles> files;
  /// Kept out of the settings, since those are published and these name hosts.
  std::vector<Output> outputs;
  std::vector<std::string> warnings;
};

/// Refuses unknown keys and impossible timings, with their line.
StudyFile read_study_file(const Path& path);

}  // namespace boldloop
