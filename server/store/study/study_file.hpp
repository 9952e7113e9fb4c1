#pragma once

#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "base/address.hpp"
#include "base/files.hpp"
#include "boldloop/v1/display.pb.h"
#include "boldloop/v1/study.pb.h"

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

/// Feedback in another tool's protocol.
struct Output {
  /// As the keys of [outputs].
  enum class Kind : std::uint8_t { svm, afni, opennft, pyopennft, pyneal };

  Kind kind = Kind::svm;
  std::string name;
  Address address;
  /// What stands for a volume without a value, from 0 to 1.
  double missing = 0;
  /// What is sent for 0 and for 1.
  std::array<double, 2> range{0, 1};

  [[nodiscard]] double value_of(const v1::Feedback& feedback) const {
    return std::lerp(range[0], range[1], feedback.has_value() ? feedback.value() : missing);
  }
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
