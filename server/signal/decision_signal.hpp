#pragma once

#include "signal/signal_input.hpp"

namespace boldloop {

/// A class's decision on the scale of feedback, or a regression's value.
struct DecisionSignal {
  int source = 0;
  /// 0 in regression.
  int label = 0;

  [[nodiscard]] std::optional<double> next(const SignalInput& input) const {
    const std::optional<Decision>& decision = input.sources[source].decision;
    return decision ? std::optional(decision->graded_decisions[label]) : std::nullopt;
  }
  static double reversed(double value) { return -value; }
};

}  // namespace boldloop
