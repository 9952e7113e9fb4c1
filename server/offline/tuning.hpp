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
  std::string fold_unit;

  [[nodiscard]] Trial trial(const Classifier* classifier) const {
    return {classifier, settings.voxels, settings.hyper, settings.classifiers.size() > 1};
  }
};

/// Chooses in turn: smoothing, drift filter and voxel count; each classifier's own settings; and
/// the forward filter. kAutomatic does so for each of its candidates, and takes the better.
Tuning tune(const TrainingSet& set, const std::string& classifier, const FixedSettings& fixed);

/// A whole training set as a trial's classifier sees it.
struct Selection {
  Indices voxels;
  Eigen::ArrayXf scales;
  Problem problem;

  Selection(const TrainingSet& set, const Features& features, const Trial& trial);
};

}  // namespace boldloop
