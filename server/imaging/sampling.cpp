#include "imaging/sampling.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "imaging/kernels.hpp"

namespace boldloop {

Points::Points(const Grid& grid) : positions_(grid.voxel_count(), 3) {
  Eigen::Index row = 0;
  for (int k = 0; k < grid.size[2]; ++k) {
    for (int j = 0; j < grid.size[1]; ++j) {
      for (int i = 0; i < grid.size[0]; ++i) {
        positions_.row(row++) = (grid.index_to_world * Vec3(i, j, k)).cast<float>();
      }
    }
  }
}

Points::Points(const Grid& grid, const VoxelList& voxels) : positions_(voxels.size(), 3) {
  for (Eigen::Index i = 0; i < positions_.rows(); ++i) {
    positions_.row(i) = grid.position_of(voxels[i]).cast<float>();
  }
}

Points Points::moved(const Affine& transform) const {
  const Eigen::Matrix<float, 3, 4> rows = transform.affine().cast<float>();
  Eigen::MatrixX3f result(positions_.rows(), 3);
  for (int axis = 0; axis < 3; ++axis) {
    result.col(axis) = (rows(axis, 0) * positions_.col(0) + rows(axis, 1) * positions_.col(1) +
                        rows(axis, 2) * positions_.col(2))
                           .array() +
                       rows(axis, 3);
  }
  return Points(std::move(result));
}

Eigen::AlignedBox3d Points::bounds() const {
  Eigen::AlignedBox3d box;
  for (std::size_t i = 0; i < size(); ++i) box.extend((*this)[i]);
  return box;
}

void Points::sample(const Image& image, const Affine& to_image, std::span<float> values,
                    std::span<float> inside) const {
  kernels::Sampling job{
      .image = image.values.data(),
      .size = image.grid.size,
      .points = {positions_.data(), positions_.data() + size(), positions_.data() + 2 * size()},
      .count = size(),
      .values = values.data(),
      .inside = inside.empty() ? nullptr : inside.data()};
  Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(job.to_index.data()) =
      (image.grid.index_to_world.inverse() * to_image).affine().cast<float>();
  kernels::sample(job);
}

Resampled resample(const Image& source, const Grid& grid, const Affine& to_source) {
  const Points slice(Grid{.size = {grid.size[0], grid.size[1], 1}});
  Resampled result{.image = Image(grid), .inside = Image(grid)};
  for (int k = 0; k < grid.size[2]; ++k) {
    const std::size_t first = k * slice.size();
    slice.sample(source, to_source * grid.index_to_world * Eigen::Translation3d(0, 0, k),
                 std::span(result.image.values).subspan(first, slice.size()),
                 std::span(result.inside.values).subspan(first, slice.size()));
  }
  result.inside.array() = (result.inside.array() > 0).cast<float>();
  return result;
}

Eigen::ArrayXf sample_cubic(const Image& image, const Points& points) {
  const Grid& grid = image.grid;
  const Eigen::MatrixX3f indices = points.moved(grid.index_to_world.inverse()).matrix();
  Eigen::ArrayXf values(indices.rows());
  parallel_blocks(values.size(), 4096, [&](Eigen::Index first, Eigen::Index count) {
    std::array<Eigen::Array4f, 3> weights;
    std::array<Eigen::Array4i, 3> offsets;
    for (Eigen::Index i = first; i < first + count; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const float place =
            std::clamp(indices(i, axis), 0.0F, static_cast<float>(grid.size[axis] - 1));
        const int below = static_cast<int>(place);
        const float t = place - static_cast<float>(below);
        weights[axis] = Eigen::Array4f(t * (t - 1) * (t - 2), (t * t - 1) * (t - 2),
                                       t * (t + 1) * (t - 2), t * (t * t - 1)) *
                        Eigen::Array4f(-1.0F / 6, 0.5F, -0.5F, 1.0F / 6);
        offsets[axis] = (Eigen::Array4i(-1, 0, 1, 2) + below).max(0).min(grid.size[axis] - 1) *
                        static_cast<int>(grid.stride(axis));
      }
      const Eigen::Array4i& x = offsets[0];
      Eigen::Array4f sums = Eigen::Array4f::Zero();
      for (int row = 0; row < 16; ++row) {
        const float* line = &image.values[offsets[1][row % 4] + offsets[2][row / 4]];
        sums += weights[1][row % 4] * weights[2][row / 4] *
                Eigen::Array4f(line[x[0]], line[x[1]], line[x[2]], line[x[3]]);
      }
      values[i] = (sums * weights[0]).sum();
    }
  });
  return values;
}

Gradient::Gradient(const Image& image)
    : image_(&image), to_world_(image.grid.index_to_world.linear().inverse().transpose()) {
  if (const auto thin = image.grid.thin_axis()) to_world_.col(*thin).setZero();
}

Vec3 Gradient::operator()(std::size_t voxel) const {
  const Grid& grid = image_->grid;
  const auto index = grid.index_of(voxel);
  Vec3 slope;
  for (int axis = 0; axis < 3; ++axis) {
    const bool has_lower = index[axis] > 0;
    const bool has_upper = index[axis] + 1 < grid.size[axis];
    const float lower = image_->values[has_lower ? voxel - grid.stride(axis) : voxel];
    const float upper = image_->values[has_upper ? voxel + grid.stride(axis) : voxel];
    slope[axis] = (upper - lower) * (has_lower && has_upper ? 0.5 : 1.0);
  }
  return to_world_ * slope;
}

}  // namespace boldloop
