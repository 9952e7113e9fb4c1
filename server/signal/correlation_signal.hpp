#pragma once

#include <array>
#include <deque>

#include "signal/signal_input.hpp"

namespace boldloop {

/// The correlation of two regions over a sliding window, less its mean over windows of pure rest.
class CorrelationSignal {
 public:
  /// With `absolute`, the mean in rest is not subtracted.
  CorrelationSignal(std::array<int, 2> regions, double window_s, bool absolute)
      : regions_(regions), window_s_(window_s), absolute_(absolute) {}

  /// The volumes that a window spans.
  static int length(double window_s, double repetition_time_s);

  /// Nothing until a window has passed and a baseline exists, or if a third of the window is lost.
  std::optional<double> next(const SignalInput& input);
  static double reversed(double value) { return -value; }

 private:
  struct Sample {
    double time_s = 0;
    double first = 0;
    double second = 0;
    bool is_rest = false;
  };

  [[nodiscard]] std::optional<double> correlation() const;

  std::array<int, 2> regions_;
  double window_s_;
  bool absolute_;
  /// When the window last began to fill.
  double first_s_ = 0;
  std::deque<Sample> window_;
  double rest_sum_ = 0;
  int rest_count_ = 0;
};

}  // namespace boldloop
