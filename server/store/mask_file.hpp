#pragma once

#include "base/files.hpp"
#include "imaging/image.hpp"

namespace boldloop {

/// The voxels of `grid` that lie in a mask, which may be on any grid in the same world space. A
/// mask of probabilities counts from 0.5; any other wherever it is not zero.
VoxelList read_mask(const Path& path, const Grid& grid);

}  // namespace boldloop
