#pragma once

#include <string>

#include "imaging/geometry.hpp"

namespace boldloop {

/// How a run was measured, as far as that changes what a model sees. Each number is 0 if unknown.
struct Acquisition {
  double repetition_time_s = 0;
  double echo_time_ms = 0;
  /// A unit vector in the world. EPI is distorted along it.
  Vec3 phase_encoding = Vec3::Zero();
  /// Unless set, `phase_encoding` gives only an axis.
  bool has_polarity = false;

  /// Whether both are known, and run along different axes or against each other.
  [[nodiscard]] bool is_distorted_unlike(const Acquisition& other) const;
  /// "A>P", "A-P" for an axis, or "unknown".
  [[nodiscard]] std::string phase_encoding_name() const;
  /// "TR 2 s, TE 30 ms, phase encoding A>P".
  [[nodiscard]] std::string description() const;
};

}  // namespace boldloop
