#include "imaging/warp.hpp"

#include <algorithm>

#include <Eigen/Cholesky>

#include "imaging/masks.hpp"

namespace boldloop {

Warp Warp::through(const Grid& grid, const Points& targets, const Affine& overall) {
  const Eigen::MatrixX3f moves = targets.moved(overall.inverse()).matrix() - Points(grid).matrix();
  Shifts shifts;
  for (int axis = 0; axis < 3; ++axis) {
    shifts[axis] = Image(grid);
    shifts[axis].array() = moves.col(axis);
  }
  return Warp(overall, std::move(shifts));
}

Warp Warp::through(const Grid& grid, const Points& targets) {
  const Eigen::MatrixX4d from = Points(grid).matrix().cast<double>().rowwise().homogeneous();
  const Eigen::Matrix4d normal = from.transpose() * from;
  const Eigen::Matrix<double, 4, 3> sums = from.transpose() * targets.matrix().cast<double>();
  Affine overall = Affine::Identity();
  overall.affine() = normal.ldlt().solve(sums).transpose();
  return through(grid, targets, overall);
}

Eigen::MatrixX3f Warp::shifts_at(const Points& points) const {
  Eigen::MatrixX3f moves = Eigen::MatrixX3f::Zero(points.matrix().rows(), 3);
  for (int axis = 0; axis < 3 && !is_affine(); ++axis) {
    points.sample(shifts_[axis], Affine::Identity(), span_of(moves.col(axis)));
  }
  return moves;
}

Points Warp::operator()(const Points& points) const {
  return Points(points.matrix() + shifts_at(points)).moved(affine_);
}

Warp Warp::inverse(const Grid& grid) const {
  constexpr int kIterations = 25;
  if (is_affine()) return Warp(affine_.inverse());
  // Half steps converge wherever the shifts stretch space less than fourfold.
  const Points wanted = Points(grid).moved(affine_.inverse());
  Points found = wanted;
  for (int i = 0; i < kIterations; ++i) {
    found = Points((found.matrix() + wanted.matrix() - shifts_at(found)) / 2);
  }
  return through(grid, found, affine_.inverse());
}

double Warp::least_jacobian(const Grid& grid, const VoxelList& voxels) const {
  const Points all(grid);
  const Warp on_grid = through(grid, (*this)(all), affine_);
  const std::array slopes{Gradient(on_grid.shifts_[0]), Gradient(on_grid.shifts_[1]),
                          Gradient(on_grid.shifts_[2])};
  double least = 1;
  for (const auto voxel : voxels) {
    Eigen::Matrix3d jacobian = Eigen::Matrix3d::Identity();
    for (int axis = 0; axis < 3; ++axis) jacobian.row(axis) += slopes[axis](voxel);
    least = std::min(least, jacobian.determinant());
  }
  return least;
}

Resampled resample(const Image& source, const Grid& grid, const Warp& to_source) {
  if (to_source.is_affine()) return resample(source, grid, to_source.affine());
  Resampled result{.image = Image(grid), .inside = Image(grid)};
  to_source(Points(grid))
      .sample(source, Affine::Identity(), result.image.values, result.inside.values);
  result.inside.array() = (result.inside.array() > 0).cast<float>();
  return result;
}

VoxelList carry_region(const Image& region, const Grid& grid, const Warp& to_region) {
  return voxels_above(resample(region, grid, to_region).zero_outside(), 0.499F);
}

}  // namespace boldloop
