#include "imaging/masks.hpp"

#include <algorithm>

#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

/// A share of the median of the voxels above it, found by iteration from the mean.
float head_threshold(const Image& volume) {
  constexpr float kShareOfMedian = 0.45F;
  constexpr std::size_t kSamples = 50000;
  std::vector<float> values;
  const std::size_t step = volume.values.size() / kSamples | 1U;
  for (std::size_t i = 0; i < volume.values.size(); i += step) values.push_back(volume.values[i]);
  std::ranges::sort(values);
  float threshold = volume.array().mean();
  for (int round = 0; round < 10; ++round) {
    const auto first = std::ranges::lower_bound(values, threshold);
    if (first == values.end()) break;
    threshold = kShareOfMedian * first[(values.end() - first) / 2];
  }
  return std::max(threshold, 0.0F);
}

/// Grows (`level` below 0.5) or shrinks (above) a binary image by about a voxel of 3 mm.
Image reshaped(const Image& region, float level) {
  Image result = Blur::gaussian(region.grid, 3, Blur::Edge::repeat)(region);
  result.array() = (result.array() > level).cast<float>();
  return result;
}

Image largest_part(const Image& region) {
  const std::vector<VoxelList> parts = connected_parts(region);
  return indicator(region.grid, parts.empty()
                                    ? VoxelList()
                                    : *std::ranges::max_element(parts, {}, &VoxelList::size));
}

}  // namespace

std::vector<VoxelList> connected_parts(Image region) {
  const Grid& grid = region.grid;
  std::vector<VoxelList> parts;
  const auto visit = [&](std::size_t voxel) {
    if (region.values[voxel] == 0) return;
    region.values[voxel] = 0;
    parts.back().push_back(static_cast<std::uint32_t>(voxel));
  };
  for (std::size_t seed = 0; seed < region.values.size(); ++seed) {
    if (region.values[seed] == 0) continue;
    const VoxelList& part = parts.emplace_back();
    visit(seed);
    for (std::size_t next = 0; next < part.size();) {
      const std::size_t voxel = part[next++];
      const auto index = grid.index_of(voxel);
      for (int axis = 0; axis < 3; ++axis) {
        if (index[axis] > 0) visit(voxel - grid.stride(axis));
        if (index[axis] + 1 < grid.size[axis]) visit(voxel + grid.stride(axis));
      }
    }
  }
  return parts;
}

VoxelList brain_mask(const Image& volume) {
  Image bright(volume.grid);
  bright.array() = (volume.array() > head_threshold(volume)).cast<float>();
  // Shrinking cuts the bridges to scalp and eyes; growing twice regains the rim.
  Image brain = reshaped(reshaped(largest_part(reshaped(bright, 0.8F)), 0.15F), 0.3F);
  brain.array() *= bright.array();
  brain.array() = brain.array().max(reshaped(reshaped(brain, 0.2F), 0.9F).array());
  return voxels_above(brain, 0.5F);
}

Image acquired_region(const Image& volume) {
  Image nonzero(volume.grid);
  nonzero.array() = (volume.array() != 0).cast<float>();
  Image region = Blur::binomial()(nonzero);
  region.array() = (region.array() > 0.95F).cast<float>();
  return region;
}

Image indicator(const Grid& grid, const VoxelList& voxels) {
  Image image(grid);
  for (const auto voxel : voxels) image.values[voxel] = 1;
  return image;
}

VoxelList thinned(VoxelList voxels, std::size_t count) {
  const std::size_t kept = std::min(voxels.size(), count);
  for (std::size_t i = 0; i < kept; ++i) voxels[i] = voxels[i * voxels.size() / kept];
  voxels.resize(kept);
  return voxels;
}

Image non_negative(Image image) {
  image.array() = image.array().isFinite().select(image.array().max(0), 0);
  return image;
}

float median(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

VoxelList voxels_above(const Image& image, float threshold) {
  VoxelList voxels;
  for (std::uint32_t voxel = 0; voxel < image.values.size(); ++voxel) {
    if (image.values[voxel] > threshold) voxels.push_back(voxel);
  }
  return voxels;
}

}  // namespace boldloop
