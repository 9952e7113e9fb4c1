#pragma once

#include "boldloop/v1/model.pb.h"
#include "offline/tuning.hpp"
#include "store/labels.hpp"

namespace boldloop {

struct TrainingOptions {
  MaskOptions mask;
  FixedSettings fixed;
  /// For the rs-sbc's predictive map; 0 for none.
  int map_repeats = 0;
};

struct TrainedModel {
  Model model;
  v1::Provenance provenance;
  /// If asked for: a row for each pair of classes, a column for each selected voxel.
  Matrix predictive_map;
};

TrainingSet::Run training_run(const LabelledRuns& data, std::size_t run, const SampledRun& sampled);

/// Fits to the whole set. `smoothed` must be `set.smoothed` at the chosen width.
Model fit_model(const TrainingSet& set, const std::vector<Matrix>& smoothed, const Tuning& chosen);

/// The model lives in the space of the first run.
TrainedModel train(const LabelledRuns& data, const std::string& classifier,
                   const TrainingOptions& options);

}  // namespace boldloop
