#pragma once

#include "boldloop/v1/model.pb.h"
#include "offline/tuning.hpp"
#include "store/labels.hpp"

namespace boldloop {

struct TrainingOptions {
  /// Empty for an automatic brain mask.
  Path mask_file;
  FixedSettings fixed;
};

struct TrainedModel {
  Model model;
  v1::Provenance provenance;
};

/// Fits to the whole set. `smoothed` must be `set.smoothed` at the chosen width.
Model fit_model(const TrainingSet& set, const std::vector<Matrix>& smoothed,
                const Validation& chosen);

/// The model lives in the space of the first run.
TrainedModel train(const LabelledRuns& data, const TrainingOptions& options);

}  // namespace boldloop
