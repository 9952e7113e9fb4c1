#pragma once

#include <optional>

#include "models/kernel_cca.hpp"
#include "offline/maps/glm.hpp"
#include "offline/maps/thresholds.hpp"

namespace boldloop {

enum class MapMethod : std::uint8_t { glm, correlation, cca, kcca };

struct MapOptions {
  MapMethod method = MapMethod::glm;
  /// Of the filters. The GLM's data come smoothed.
  double fwhm_mm = 0;
  bool plain_noise = false;
  bool constrained = false;
  KernelSettings kernel;
  /// What the user fixed of it. Unless `draws` is 0, the rest is tuned.
  std::optional<double> gamma;
  bool fixed_parameters = false;
  int draws = 0;
  double alpha = 0.05;
};

struct ActivationMap {
  /// For each voxel of the mask: z, a correlation, or kernel CCA's score.
  Eigen::ArrayXf scores;
  Thresholds thresholds;
  std::optional<GlmMaps> glm;
  /// As used.
  std::optional<KernelSettings> kernel;
};

ActivationMap compute_map(const MapData& data, const MapOptions& options);

/// The partial ROC area of a map against voxels of its grid.
double score_against(const MapData& data, const ActivationMap& map, const VoxelList& positives);

}  // namespace boldloop
