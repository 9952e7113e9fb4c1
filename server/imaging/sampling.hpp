#pragma once

#include <array>
#include <span>
#include <vector>

#include "imaging/image.hpp"

namespace boldloop {

/// Positions in some world space, laid out for the vector unit.
class Points {
 public:
  Points() = default;
  /// The centres of `voxels`, carried by `transform`.
  Points(const Grid& grid, const VoxelList& voxels, const Rigid& transform = Rigid::Identity());

  void add(const Vec3& position);
  [[nodiscard]] std::size_t size() const { return axes_[0].size(); }
  Vec3 operator[](std::size_t i) const { return {axes_[0][i], axes_[1][i], axes_[2][i]}; }

  /// Interpolates `image` trilinearly where `to_image` puts the points in its world. Points outside
  /// are clamped to the edge; `inside`, if given, falls from 1 to 0 for them.
  void sample(const Image& image, const Affine& to_image, std::span<float> values,
              std::span<float> inside = {}) const;

 private:
  std::array<std::vector<float>, 3> axes_;
};

struct Resampled {
  /// Clamped outside the source's field of view.
  Image image;
  /// 1 inside that field of view, 0 outside.
  Image inside;
};

/// `source` on `grid`, where `to_source` leads from the grid's world to the source's.
Resampled resample(const Image& source, const Grid& grid,
                   const Affine& to_source = Affine::Identity());

/// The gradient by central differences, per millimetre, on the world's axes. Zero along a thin
/// axis.
class Gradient {
 public:
  explicit Gradient(const Image& image);
  Vec3 operator()(std::size_t voxel) const;

 private:
  const Image* image_;
  Eigen::Matrix3d to_world_;
};

}  // namespace boldloop
