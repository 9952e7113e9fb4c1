#pragma once

#include "imaging/image.hpp"

namespace boldloop {

/// The brain in an EPI volume: bright voxels, opened, connected and closed.
VoxelList brain_mask(const Image& volume);

/// 1 where there is data, 0 at and beside the exact zeros that masking or resampling leaves.
Image acquired_region(const Image& volume);

/// 1 on `voxels`, 0 elsewhere.
Image indicator(const Grid& grid, const VoxelList& voxels);

VoxelList voxels_above(const Image& image, float threshold);

/// At most `count` of the voxels, evenly spread over the list.
VoxelList thinned(VoxelList voxels, std::size_t count);

/// With 0 for every value that is negative or not finite.
Image non_negative(Image image);

/// The face-connected parts of a binary image. Their voxels are in no order.
std::vector<VoxelList> connected_parts(Image region);

/// Of at least one value.
float median(std::vector<float> values);

}  // namespace boldloop
