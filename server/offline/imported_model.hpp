#pragma once

#include <cmath>

#include "offline/training.hpp"

namespace boldloop {

struct ImportOptions {
  Path weights;
  Path reference;
  /// With one map: the class that positive values stand for, then the other. Else one for each map.
  std::vector<std::string> classes;
  /// One for each map; 0 if empty.
  std::vector<double> biases;
  /// What the file's weights are multiplied by.
  double scale = 1;
  /// The bias was learned on raw intensities, not on drift-free ones.
  bool raw = false;
  double drift_s = HUGE_VAL;
  double sharpness = 1;
};

/// Wraps linear weight maps that were trained elsewhere.
TrainedModel import_model(const ImportOptions& options);

}  // namespace boldloop
