#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "imaging/geometry.hpp"

namespace boldloop {

/// Where voxels lie in the world. In memory the first axis varies fastest.
struct Grid {
  static constexpr int kMaxSize = 1024;
  static constexpr std::size_t kMaxVoxels = std::size_t{1} << 26U;

  std::array<int, 3> size{};
  Affine index_to_world = Affine::Identity();

  /// Along the world's axes, with cubic voxels, and at least `margin_mm` beyond `box`.
  static Grid around(const Eigen::AlignedBox3d& box, double spacing_mm, double margin_mm);

  [[nodiscard]] std::size_t voxel_count() const { return stride(2) * size[2]; }
  /// The distance in memory between neighbours along `axis`.
  [[nodiscard]] std::size_t stride(int axis) const {
    return std::size_t{1} * (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1);
  }
  [[nodiscard]] std::array<int, 3> index_of(std::size_t voxel) const;
  [[nodiscard]] Vec3 position_of(std::size_t voxel) const;
  [[nodiscard]] Vec3 spacing_mm() const;
  [[nodiscard]] Vec3 centre() const;
  /// Whether a continuous index lies within the outer faces of the outer voxels.
  [[nodiscard]] bool contains(const Vec3& index) const;
  /// The axis of a slab with too few slices to show motion through its plane.
  [[nodiscard]] std::optional<int> thin_axis() const;
  /// For right, anterior and superior, the grid's axis that runs nearest to it.
  [[nodiscard]] std::array<int, 3> nearest_axes() const;
  /// The same field of view, with voxels of at least `spacing_mm`.
  [[nodiscard]] Grid coarsened(double spacing_mm) const;
  [[nodiscard]] bool same_as(const Grid& other) const;
  /// "64x64x34".
  [[nodiscard]] std::string shape() const;
  /// Throws if the grid is empty, past the limits, or has no usable geometry.
  void validate() const;
};

}  // namespace boldloop
