#pragma once

#include <memory>
#include <string>
#include <vector>

#include "imaging/image.hpp"
#include "models/pairwise_head.hpp"

namespace boldloop {

/// Where a model lives: one steady volume of its head, and the voxels that it may read.
struct ModelSpace {
  Image reference;
  VoxelList mask;
};

/// Everything that decoding needs.
struct Model {
  static constexpr int kMaxClasses = 32;

  std::shared_ptr<const ModelSpace> space;
  double smoothing_fwhm_mm = 0;
  /// Rising positions in the mask, and what each voxel was divided by in training.
  Indices selected;
  Eigen::ArrayXf voxel_scales;
  /// A row for each map, a column for each selected voxel; neither smoothed nor scaled.
  Matrix maps;
  /// The RMS of each map's drift-free projection in training.
  Eigen::ArrayXd map_spreads;
  double drift_time_constant_s = 0;
  std::vector<std::string> classes;
  PairwiseHead head;

  /// The maps as they act on unsmoothed intensities: a column for each voxel of the mask.
  [[nodiscard]] Matrix effective_maps() const;
};

}  // namespace boldloop
