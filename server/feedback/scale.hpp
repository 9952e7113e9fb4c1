#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "feedback/plan.hpp"

namespace boldloop {

/// Maps a signal onto 0 to 1. An adaptive range is the mean of recent values, give or take two
/// standard deviations, so the range alone is all that it has learned.
class Scale {
 public:
  Scale(const Signal& signal, double adapt_s)
      : range_(signal.range),
        narrowest_((signal.declared_range.high - signal.declared_range.low) / 10),
        adapt_s_(adapt_s) {}

  [[nodiscard]] const Range& range() const { return range_; }

  /// Scales by the range so far, and then learns from a value that stands for `duration_s`.
  double next(double value, double duration_s) {
    const double width = range_.high - range_.low;
    const double scaled = std::clamp((value - range_.low) / width, 0.0, 1.0);
    if (adapt_s_ == 0) return scaled;
    const double share = 1 - std::exp(-duration_s / adapt_s_);
    const double surprise = value - std::midpoint(range_.low, range_.high);
    const double middle = value - (1 - share) * surprise;
    const double variance = (1 - share) * (width * width / 16 + share * surprise * surprise);
    const double half = std::max(2 * std::sqrt(variance), narrowest_ / 2);
    range_ = {middle - half, middle + half};
    return scaled;
  }

 private:
  Range range_;
  double narrowest_;
  double adapt_s_;
};

}  // namespace boldloop
