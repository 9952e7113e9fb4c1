#pragma once

#include "models/metrics.hpp"
#include "offline/splits.hpp"
#include "pipeline/decoder.hpp"

namespace boldloop {

/// For each run of the data, a measurement for each volume number; none for a run not decoded.
using Measurements = std::vector<std::vector<Measurement>>;

struct HeldOutSession {
  /// For each model.
  std::vector<Measurements> measurements;
  /// Spent on the volume that first aligned.
  double alignment_s = 0;
};

/// Streams a split's runs as one session, through one tracker and each model's decoder.
HeldOutSession decode_held_out(const LabelledRuns& data, const Split& split,
                               const std::vector<std::shared_ptr<const Model>>& models);

/// `labels` are those of all runs, true or shuffled.
Outcomes outcomes_of(const LabelledRuns& data, const Split& split,
                     const std::vector<Labels>& labels, const Measurements& measurements);

}  // namespace boldloop
