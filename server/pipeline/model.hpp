#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "models/head.hpp"
#include "pipeline/model_space.hpp"

namespace boldloop {

/// Everything that decoding needs.
struct Model {
  static constexpr int kMaxClasses = 32;

  std::shared_ptr<const ModelSpace> space;
  double smoothing_fwhm_mm = 0;
  /// Distinct positions in the mask, and what each voxel was divided by in training.
  Indices selected;
  Eigen::ArrayXf voxel_scales;
  /// A column for each selected voxel; neither smoothed nor scaled.
  Maps maps;
  /// The RMS of each map's drift-free projection in training.
  Eigen::ArrayXd map_spreads;
  double drift_time_constant_s = 0;
  Head head;
  /// Of the forward filter after the head; 0 for none.
  double persistence_s = 0;
  /// See calibration.hpp.
  double sharpness = 1;
  /// Empty in regression.
  std::vector<std::string> classes;
  /// In regression: what is predicted, and its range in training.
  std::string target;
  std::array<double, 2> target_range{};

  /// The maps as they act on unsmoothed intensities: a column for each voxel of the mask.
  [[nodiscard]] Maps effective_maps() const;
  /// Whether each map stands for a class, a pair of classes or the target.
  [[nodiscard]] bool has_named_maps() const { return head.mixing.size() == 0; }
  /// The same model in a like space.
  [[nodiscard]] Model in(ModelSpace other) const {
    Model moved = *this;
    moved.space = std::make_shared<ModelSpace>(std::move(other));
    return moved;
  }
};

}  // namespace boldloop
