#include "offline/maps/activation_map.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "models/ranking.hpp"
#include "offline/maps/kernel_map.hpp"
#include "offline/maps/local_methods.hpp"

namespace boldloop {

ActivationMap compute_map(const MapData& data, const MapOptions& options) {
  if (options.method == MapMethod::glm) {
    const GlmMaps maps = fit_glm(data, options.plain_noise);
    return {maps.z, normal_thresholds(maps.z, options.alpha), maps};
  }
  // With both signs of each, a family-wise rate of 5% is the fifth largest of 100 maxima.
  const int surrogates = std::clamp(static_cast<int>(std::ceil(2.5 / options.alpha)), 50, 500);
  const Series series = standardise(data.runs, surrogates);
  const Grid& grid = data.space.reference.grid;
  const MaskedGrid masked(grid, data.space.mask);
  ActivationMap result;
  Matrix maps;
  if (options.method == MapMethod::correlation) {
    maps = smoothed_correlation(series, masked, gaussian_filter(grid, options.fwhm_mm));
  } else if (options.method == MapMethod::cca) {
    maps = local_cca(series, masked, steerable_filters(grid, options.fwhm_mm), options.constrained);
  } else {
    const KernelMap map(series, masked, steerable_filters(grid, options.fwhm_mm));
    constexpr std::size_t kFewVoxels = 3000;
    if (data.space.mask.size() < kFewVoxels)
      log::warning(
          "kcca shares its weight among all voxels that respond, so in a mask this small it can "
          "miss them. Map the whole brain, or use glm.");
    KernelSettings settings = options.kernel;
    settings.gamma = options.gamma.value_or(settings.gamma);
    if (options.draws > 0)
      settings = map.tune(settings, options.draws, options.gamma, options.fixed_parameters);
    maps = map.scores(settings);
    result.kernel = settings;
  }
  result.scores = maps.col(0);
  result.thresholds =
      surrogate_thresholds(result.scores, maps.rightCols(surrogates), options.alpha);
  return result;
}

double score_against(const MapData& data, const ActivationMap& map, const VoxelList& positives) {
  std::vector<bool> labels;
  for (const auto voxel : data.space.mask)
    labels.push_back(std::ranges::binary_search(positives, voxel));
  return partial_roc_area(map.scores, labels);
}

}  // namespace boldloop
