#pragma once

#include "signal/signal_input.hpp"

namespace boldloop {

/// A class's probability, on the scale of feedback.
struct ProbabilitySignal {
  int source = 0;
  /// kNoLabel for whichever class wins.
  int label = kNoLabel;

  [[nodiscard]] std::optional<double> next(const SignalInput& input) const {
    const std::optional<Decision>& decision = input.sources[source].decision;
    if (!decision) return std::nullopt;
    return decision->graded_probabilities[label == kNoLabel ? decision->label : label];
  }
  static double reversed(double value) { return 1 - value; }
};

}  // namespace boldloop
