#pragma once

#include "offline/settings.hpp"
#include "offline/validator.hpp"

namespace boldloop {

/// The chosen settings, and how they did on held-out parts of the training data.
struct Tuning {
  Settings settings;
  /// What each classifier's decisions are multiplied by.
  std::vector<double> gains;
  Score score;
  /// As in Decoder.
  std::optional<double> feedback_gain;
  std::string fold_unit;

  /// Whether pairs of classes become one map for each, so that the fit can be added to another.
  bool by_class = false;
  /// In continued training: the same as `gains` for the base model, and its score on the new runs.
  double base_gain = 0;
  double base_accuracy = 0;

  [[nodiscard]] Trial trial(const Classifier* classifier) const {
    return {classifier, settings.voxels, settings.hyper, by_class};
  }
  void scale_gains(double factor);
};

/// Chooses in turn: smoothing, drift filter and voxel count; each classifier's own settings; and
/// the forward filter. kAutomatic does so for each of its candidates, and takes the better.
Tuning tune(const TrainingSet& set, const std::string& classifier, const FixedSettings& fixed);

/// A whole training set as a trial's classifier sees it.
struct Selection {
  Indices voxels;
  Eigen::ArrayXf scales;
  Problem problem;

  /// `smoothed` must be `set.smoothed` at the chosen width. `ranked`, if given, replaces ANOVA's
  /// choice.
  Selection(const TrainingSet& set, const std::vector<Matrix>& smoothed, const Tuning& chosen,
            Indices ranked = {});
};

}  // namespace boldloop
