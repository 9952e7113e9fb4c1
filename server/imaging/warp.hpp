#pragma once

#include <array>

#include "imaging/sampling.hpp"

namespace boldloop {

/// A mapping between two world spaces: a smooth shift of each point, then an affine transform.
class Warp {
 public:
  /// Along the world's axes, in millimetres, on one grid. Beyond it, they stay as at its edge.
  using Shifts = std::array<Image, 3>;

  Warp() = default;
  explicit Warp(const Affine& affine, Shifts shifts = {})
      : affine_(affine), shifts_(std::move(shifts)) {}
  /// Leads each voxel of `grid` to its entry in `targets`. `overall` should do roughly the same.
  static Warp through(const Grid& grid, const Points& targets, const Affine& overall);
  /// The same, with the affine transform that fits best.
  static Warp through(const Grid& grid, const Points& targets);

  [[nodiscard]] Points operator()(const Points& points) const;
  /// This, and then `next`.
  [[nodiscard]] Warp then(const Affine& next) const { return Warp(next * affine_, shifts_); }
  /// The way back, for points within `grid`.
  [[nodiscard]] Warp inverse(const Grid& grid) const;
  /// The least change of volume by the shifts, at these voxels. From 0 down, space is folded.
  [[nodiscard]] double least_jacobian(const Grid& grid, const VoxelList& voxels) const;

  [[nodiscard]] const Affine& affine() const { return affine_; }
  [[nodiscard]] const Shifts& shifts() const { return shifts_; }
  [[nodiscard]] bool is_affine() const { return shifts_[0].values.empty(); }

 private:
  [[nodiscard]] Eigen::MatrixX3f shifts_at(const Points& points) const;

  Affine affine_ = Affine::Identity();
  Shifts shifts_;
};

/// `source` on `grid`, where `to_source` leads from the grid's world to the source's.
Resampled resample(const Image& source, const Grid& grid, const Warp& to_source);

/// The voxels of `grid` that `to_region` leads into a binary image.
VoxelList carry_region(const Image& region, const Grid& grid, const Warp& to_region);

/// Swaps left and right, about the plane x = 0.
inline Affine mirror() { return Affine(Eigen::Scaling(-1.0, 1.0, 1.0)); }

}  // namespace boldloop
