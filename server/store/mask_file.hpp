#pragma once

#include "base/files.hpp"
#include "imaging/image.hpp"

namespace boldloop {

struct MaskOptions {
  /// Empty for the brain.
  Path file;
  /// If any, the mask is cut down to these.
  std::vector<Path> regions;
};

/// The first two steps of voxel selection. Throws if they leave nothing.
VoxelList make_mask(const Image& reference, const MaskOptions& options);

/// The voxels of `grid` that lie in a mask, which may be on any grid in the same world space. A
/// mask of probabilities counts from 0.5; any other wherever it is not zero.
VoxelList read_mask(const Path& path, const Grid& grid);

}  // namespace boldloop
