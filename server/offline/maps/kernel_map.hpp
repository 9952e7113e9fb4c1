#pragma once

#include <optional>

#include "models/kernel_cca.hpp"
#include "offline/maps/series.hpp"
#include "offline/maps/spatial_filters.hpp"

namespace boldloop {

/// Kernel CCA on all of a mask's steerably filtered voxels at once.
class KernelMap {
 public:
  static constexpr Eigen::Index kMaxVolumes = 2500;

  /// The first two must outlive it.
  KernelMap(const Series& series, const MaskedGrid& grid, const std::array<Filter, 7>& filters);

  /// A row for each voxel, a column for each regressor. Surrogates' maps have an RMS of about 1.
  [[nodiscard]] Matrix scores(const KernelSettings& settings) const;

  /// How well the strongest tenth of the map is found again after the voxels are shuffled: the
  /// partial ROC area. It needs no ground truth.
  [[nodiscard]] double stability(const KernelSettings& settings) const;

  /// The most stable of `draws` settings that are spread evenly over the ranges. A given `gamma`
  /// and, if `fixed_parameters`, those of `settings` stay.
  [[nodiscard]] KernelSettings tune(KernelSettings settings, int draws, std::optional<double> gamma,
                                    bool fixed_parameters) const;

 private:
  [[nodiscard]] Scores inner_products(const Matrix& voxels) const;
  [[nodiscard]] Matrix maps_of(const Matrix& voxels, const Scores& products,
                               Eigen::Index regressors, const KernelSettings& settings) const;

  const Series* series_;
  const MaskedGrid* grid_;
  Filter filter_;
  Scores products_;
};

/// For each voxel, the one whose series it gets. Within the strongest `active` and within the rest,
/// the strongest changes places with the weakest, the second with the second weakest, and so on.
Indices shuffle_by_rank(const Indices& strongest_first, std::size_t active);

}  // namespace boldloop
