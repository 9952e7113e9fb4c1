#pragma once

#include <cmath>

namespace boldloop {

/// The usual memories of the baseline in runs with a schedule. A region's mean takes in all drift.
/// A decoder's weights cancel most of it, so a decoder gains more from a steadier baseline.
inline constexpr double kRegionMemoryS = 120;
inline constexpr double kDecoderMemoryS = 240;

/// How a source's projections are cleaned. A decoder records the one that it was fitted under.
struct Recipe {
  /// Whether the baseline is the one that needs the blocks' times, or else a running mean.
  bool uses_blocks = false;
  /// The time over which the baseline forgets.
  double memory_s = HUGE_VAL;
};

}  // namespace boldloop
