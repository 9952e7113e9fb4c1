#pragma once

#include <optional>
#include <string>

#include "models/calibration.hpp"
#include "offline/training_set.hpp"

namespace boldloop {

struct Settings {
  double fwhm_mm = 0;
  double drift_s = 0;
  int voxels = 0;
  /// LIBSVM's C, for a kernel that is the weighted mean product of standardised voxels.
  double cost = 0;
};

/// Settings that the user fixed. Cross-validation chooses the others.
struct FixedSettings {
  std::optional<double> fwhm_mm;
  std::optional<double> drift_s;
  std::optional<int> voxels;
  std::optional<double> cost;
};

/// How some settings did on held-out parts of the training data.
struct Validation {
  Settings settings;
  /// Its loss decides, being far less noisy than accuracy.
  Calibration calibration;
  double balanced_accuracy = 0;
  std::string fold_unit;
};

/// Tries every smoothing, drift filter and voxel count at one cost, then the costs for the best.
Validation tune(const TrainingSet& set, const FixedSettings& fixed);

}  // namespace boldloop
