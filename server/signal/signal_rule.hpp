#pragma once

#include <variant>

#include "signal/correlation_signal.hpp"
#include "signal/decision_signal.hpp"
#include "signal/percent_change_signal.hpp"
#include "signal/probability_signal.hpp"

namespace boldloop {

/// How a signal is computed. Each kind has `next`, which sees every volume that passes, and
/// `reversed`, which turns a value round where down is the aim.
using SignalRule =
    std::variant<ProbabilitySignal, DecisionSignal, PercentChangeSignal, CorrelationSignal>;

}  // namespace boldloop
