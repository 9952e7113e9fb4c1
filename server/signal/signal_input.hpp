#pragma once

#include <span>

#include "signal/source.hpp"

namespace boldloop {

/// What a signal is computed from, for one volume that passed.
struct SignalInput {
  /// One for each of the plan's sources. Signals name them by their places here.
  std::span<const SourceValue> sources;
  double time_s = 0;
  double repetition_time_s = 0;
  /// See BlockTimes::is_rest.
  bool is_rest = false;
  /// It is the first since the run began, or since the head or a source jumped.
  bool follows_jump = false;
};

}  // namespace boldloop
