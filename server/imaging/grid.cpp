#include "imaging/grid.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace boldloop {

Grid Grid::around(const Eigen::AlignedBox3d& box, double spacing_mm, double margin_mm) {
  Grid grid{.index_to_world = Affine(Eigen::Scaling(spacing_mm))};
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] =
        1 + static_cast<int>(std::ceil((box.sizes()[axis] + 2 * margin_mm) / spacing_mm));
  }
  grid.index_to_world.translation() = box.center() - grid.centre();
  return grid;
}

std::array<int, 3> Grid::nearest_axes() const {
  Eigen::Matrix3d nearness = index_to_world.linear().colwise().normalized().cwiseAbs();
  std::array<int, 3> axes{};
  for (int turn = 0; turn < 3; ++turn) {
    int world = 0;
    int axis = 0;
    nearness.maxCoeff(&world, &axis);
    axes[world] = axis;
    nearness.row(world).setConstant(-1);
    nearness.col(axis).setConstant(-1);
  }
  return axes;
}

std::array<int, 3> Grid::index_of(std::size_t voxel) const {
  const auto flat = static_cast<int>(voxel);
  return {flat % size[0], flat / size[0] % size[1], flat / (size[0] * size[1])};
}

Vec3 Grid::position_of(std::size_t voxel) const {
  const auto [i, j, k] = index_of(voxel);
  return index_to_world * Vec3(i, j, k);
}

Vec3 Grid::spacing_mm() const { return index_to_world.linear().colwise().norm(); }

Vec3 Grid::centre() const {
  return index_to_world * (Vec3(size[0] - 1, size[1] - 1, size[2] - 1) / 2);
}

bool Grid::contains(const Vec3& index) const {
  return (index.array() >= -0.5).all() &&
         (index.array() <= Eigen::Array3d(size[0], size[1], size[2]) - 0.5).all();
}

std::optional<int> Grid::thin_axis() const {
  constexpr int kFewestSlices = 6;
  const auto* const smallest = std::ranges::min_element(size);
  if (*smallest >= kFewestSlices) return std::nullopt;
  return static_cast<int>(smallest - size.begin());
}

Grid Grid::coarsened(double spacing_mm) const {
  Grid result = *this;
  for (int axis = 0; axis < 3; ++axis) {
    const double wanted = std::floor(size[axis] * this->spacing_mm()[axis] / spacing_mm);
    result.size[axis] = std::clamp(static_cast<int>(wanted), 1, size[axis]);
    result.index_to_world.linear().col(axis) *= static_cast<double>(size[axis]) / result.size[axis];
  }
  result.index_to_world.translation() += centre() - result.centre();
  return result;
}

bool Grid::same_as(const Grid& other) const {
  constexpr double kToleranceMm = 1e-3;
  return size == other.size &&
         (index_to_world.matrix() - other.index_to_world.matrix()).cwiseAbs().maxCoeff() <
             kToleranceMm;
}

std::string Grid::shape() const { return fmt::format("{}x{}x{}", size[0], size[1], size[2]); }

void Grid::validate() const {
  constexpr double kSmallestVoxelMm = 0.05;
  constexpr double kLargestVoxelMm = 50;
  constexpr double kFarthestOriginMm = 1e4;
  if (std::ranges::min(size) < 1 || std::ranges::max(size) > kMaxSize ||
      voxel_count() > kMaxVoxels) {
    throw Error("the grid is {}, but each side must be 1 to {} voxels, and the whole at most {}.",
                shape(), kMaxSize, kMaxVoxels);
  }
  const Vec3 spacing = spacing_mm();
  if (!index_to_world.matrix().allFinite() || spacing.minCoeff() < kSmallestVoxelMm ||
      spacing.maxCoeff() > kLargestVoxelMm ||
      index_to_world.translation().norm() > kFarthestOriginMm ||
      std::abs(index_to_world.linear().determinant()) < spacing.prod() / 2) {
    throw Error(
        "the voxel-to-world matrix is unusable (voxels of {:g} x {:g} x {:g} mm). It must be in "
        "millimetres, with three independent axes and voxels of {} to {} mm.",
        spacing[0], spacing[1], spacing[2], kSmallestVoxelMm, kLargestVoxelMm);
  }
}

}  // namespace boldloop
