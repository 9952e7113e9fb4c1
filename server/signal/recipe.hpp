#pragma once

#include <cmath>

namespace boldloop {

/// The memory of the baseline in runs with a schedule, unless a study or training chooses another.
inline constexpr double kUsualMemoryS = 120;

/// How a source's projections are cleaned. A decoder records the one that it was fitted under.
struct Recipe {
  /// Whether the baseline is the one that needs the blocks' times, or else a running mean.
  bool uses_blocks = false;
  /// The time over which the baseline forgets.
  double memory_s = HUGE_VAL;
};

}  // namespace boldloop
