#pragma once

#include <memory>
#include <vector>

#include "imaging/motion.hpp"
#include "models/metrics.hpp"
#include "offline/splits.hpp"
#include "signal/source.hpp"

namespace boldloop {

/// What decoding gave for one volume number.
struct Measurement {
  /// It has neither a label nor a value if the volume got none.
  Decision decision;
  std::optional<HeadMotion> motion;
  std::optional<double> framewise_displacement_mm;
};

/// For each run of the data, a measurement for each volume number; none for a run not decoded.
using Measurements = std::vector<std::vector<Measurement>>;

/// How held-out runs are decoded: as `decode` and `serve --model` do, or as a study does whose
/// schedule is each run's events.
enum class Serving : std::uint8_t { without_schedule, in_study };

struct HeldOutSession {
  /// For each model.
  std::vector<Measurements> measurements;
  /// Spent on the volume that first aligned.
  double alignment_s = 0;
  /// The reason for the last refusal, if there was one.
  std::string refusal;
};

/// Streams a split's runs as one session, whose plans have these models as their sources.
HeldOutSession decode_held_out(const LabelledRuns& data, const Split& split,
                               const std::vector<std::shared_ptr<const Model>>& models,
                               Serving serving);

/// `labels` are those of all runs, true or shuffled.
Outcomes outcomes_of(const LabelledRuns& data, const Split& split,
                     const std::vector<Labels>& labels, const Measurements& measurements);

/// What a study gives with this model for the labelled volumes that the split holds out.
Outcomes outcomes_in_study(const LabelledRuns& data, const Split& split,
                           const std::shared_ptr<const Model>& model);

}  // namespace boldloop
