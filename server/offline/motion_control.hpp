#pragma once

#include "models/metrics.hpp"
#include "offline/held_out.hpp"

namespace boldloop {

/// Predicts the labels from each run's measured head motion alone, by LDA on the six drift-free
/// parameters, their changes and the framewise displacement. If that works, a decoder may be
/// reading motion, and feedback would train people to move.
Outcomes decode_from_motion(const LabelledRuns& data, const std::vector<Split>& splits,
                            const std::vector<std::vector<Measurement>>& measurements);

}  // namespace boldloop
