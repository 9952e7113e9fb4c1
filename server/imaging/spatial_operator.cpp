#include "imaging/spatial_operator.hpp"

namespace boldloop {

SpatialOperator::SpatialOperator(const Grid& grid, const VoxelList& mask, double fwhm_mm)
    : blur_(Blur::gaussian(grid, fwhm_mm / kFwhmPerSigma, Blur::Edge::zero)) {
  const auto index_of = [&](std::uint32_t voxel) {
    return Eigen::Vector3i(grid.index_of(voxel).data());
  };
  Eigen::AlignedBox3i bounds;
  for (const auto voxel : mask) bounds.extend(index_of(voxel));
  const Eigen::Vector3i size = bounds.sizes().array() + 1;
  box_ = Image(Grid{.size = {size[0], size[1], size[2]}});
  for (const auto voxel : mask) {
    const Eigen::Vector3i index = index_of(voxel) - bounds.min();
    mask_in_box_.push_back(index[0] + size[0] * (index[1] + size[1] * index[2]));
  }
}

void SpatialOperator::apply(std::span<float> values) {
  for (std::size_t i = 0; i < values.size(); ++i) box_.values[mask_in_box_[i]] = values[i];
  blur_.apply(box_, blurred_);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = blurred_.values[mask_in_box_[i]];
}

}  // namespace boldloop
