#pragma once

#include "boldloop/v1/model.pb.h"
#include "offline/training_space.hpp"
#include "offline/tuning.hpp"
#include "store/labels.hpp"

namespace boldloop {

struct TrainedModel {
  Model model;
  v1::Provenance provenance;
  /// If asked for: a row for each pair of classes, a column for each selected voxel.
  Matrix predictive_map;
};

TrainingSet::Run training_run(const LabelledRuns& data, std::size_t run, const SampledRun& sampled);

/// Makes `base` the set's. Throws if it was trained on any of the set's runs.
void continue_from(const ModelFile& base, TrainingSet& set);

/// The weighted sum of the chosen classifiers.
Fit fit_classifiers(const Selection& selection, const Tuning& chosen);
Decoder make_decoder(const TrainingSet& set, const Selection& selection, const Fit& fit,
                     const Tuning& chosen);
/// Both, on the whole set. `smoothed` must be `set.smoothed` at the chosen width.
Decoder fit_decoder(const TrainingSet& set, const std::vector<Matrix>& smoothed,
                    const Tuning& chosen);

/// The settings of a model's two fits.
struct ModelTuning {
  Tuning unscheduled;
  /// Absent if a study would decode too little of the set.
  std::optional<Tuning> scheduled;

  [[nodiscard]] const Tuning& in_study() const { return scheduled ? *scheduled : unscheduled; }
};
ModelTuning tune_model(const TrainingSet& set, const std::string& classifier, FixedSettings fixed);

/// A model of the set's classes, or of its target, that has no fit yet.
Model blank_model(const TrainingSet& set);

/// The warning for a set that gives no fit for runs with a schedule.
std::string without_study_fit(const TrainingSet& set);

/// Adds to a provenance what was trained on and how, and warns if the result is weak. `runs` are
/// those of the data that the set holds.
void describe(const LabelledRuns& data, const Indices& runs, const TrainingSet& set,
              const ModelTuning& both, v1::Provenance& provenance);

/// The model lives in the space of the first run, or of the model that it continues.
TrainedModel train(const LabelledRuns& data, const std::string& classifier,
                   const TrainingOptions& options);

}  // namespace boldloop
