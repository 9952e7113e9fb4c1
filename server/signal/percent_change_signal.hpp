#pragma once

#include "signal/signal_input.hpp"

namespace boldloop {

/// A region's change from its baseline in percent, less that of a control region if it has one.
struct PercentChangeSignal {
  int region = 0;
  std::optional<int> control;

  [[nodiscard]] std::optional<double> next(const SignalInput& input) const {
    const std::optional<double> own = input.sources[region].percent_change;
    const std::optional<double> other = control ? input.sources[*control].percent_change : 0;
    return own && other ? std::optional(*own - *other) : std::nullopt;
  }
  static double reversed(double value) { return -value; }
};

}  // namespace boldloop
