#pragma once

#include <algorithm>

#include "signal/settling_window.hpp"

namespace boldloop {

/// How far the head moved during one volume, as framewise displacement.
struct Displacement {
  double mm = 0;
  /// The mean over the run's earlier volumes.
  double usual_mm = 0;
};

/// The one motion rule: a volume that moves too far reaches neither a baseline nor any value. A
/// jerk of a still head spoils its volume, but a head that always moves that much must not lose
/// most of its feedback. So the limit follows the run's usual displacement, within two bounds.
struct MotionRule {
  static constexpr double kTimesUsual = 3;

  double still_limit_mm = SettlingWindow::kStillMm;
  double restless_limit_mm = SettlingWindow::kStillMm;

  [[nodiscard]] bool rejects(const Displacement& step) const {
    return step.mm >
           std::max(still_limit_mm, std::min(kTimesUsual * step.usual_mm, restless_limit_mm));
  }
};

}  // namespace boldloop
