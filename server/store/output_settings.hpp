#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "base/address.hpp"
#include "boldloop/v1/display.pb.h"

namespace boldloop {

class TomlNode;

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

/// The [outputs] of a study file or of the site's settings.
std::vector<Output> read_outputs(const TomlNode& tables);

/// From NAME or NAME=HOST:PORT, with the defaults for the rest.
Output parse_output(const std::string& typed);

}  // namespace boldloop
