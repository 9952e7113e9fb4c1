#pragma once

#include <span>

#include "imaging/image.hpp"

namespace boldloop {

/// Positions in some world space, laid out for the vector unit.
class Points {
 public:
  Points() = default;
  /// A row for each point.
  explicit Points(Eigen::MatrixX3f positions) : positions_(std::move(positions)) {}
  /// The centres of all voxels.
  explicit Points(const Grid& grid);
  Points(const Grid& grid, const VoxelList& voxels);

  [[nodiscard]] std::size_t size() const { return positions_.rows(); }
  Vec3 operator[](std::size_t i) const {
    return positions_.row(static_cast<Eigen::Index>(i)).cast<double>();
  }
  [[nodiscard]] const Eigen::MatrixX3f& matrix() const { return positions_; }
  [[nodiscard]] Points moved(const Affine& transform) const;
  [[nodiscard]] Eigen::AlignedBox3d bounds() const;

  /// Interpolates `image` trilinearly where `to_image` puts the points in its world. Points outside
  /// are clamped to the edge; `inside`, if given, falls from 1 to 0 for them.
  void sample(const Image& image, const Affine& to_image, std::span<float> values,
              std::span<float> inside = {}) const;

 private:
  Eigen::MatrixX3f positions_;
};

struct Resampled {
  /// Clamped outside the source's field of view.
  Image image;
  /// 1 inside that field of view, 0 outside.
  Image inside;

  [[nodiscard]] Image zero_outside() && {
    image.array() *= inside.array();
    return std::move(image);
  }
};

/// `source` on `grid`, where `to_source` leads from the grid's world to the source's.
Resampled resample(const Image& source, const Grid& grid,
                   const Affine& to_source = Affine::Identity());

/// By Lagrange polynomials through 4 x 4 x 4 voxels, on all cores. Beyond the grid, its edge
/// repeats.
Eigen::ArrayXf sample_cubic(const Image& image, const Points& points);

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
