#pragma once

#include <string>
#include <vector>

#include "imaging/image.hpp"

namespace boldloop {

struct Cluster {
  VoxelList voxels;
  float peak = 0;
  /// In the world.
  Vec3 peak_mm;
  Vec3 centre_mm;
};

/// The face-connected parts of `voxels` that have at least `fewest` voxels, highest peak first.
std::vector<Cluster> find_clusters(const Image& scores, const VoxelList& voxels, int fewest);

/// Each cluster's number, from 1, on its voxels.
Image label_clusters(const Grid& grid, const std::vector<Cluster>& clusters);

/// Tab-separated, with a header.
std::string cluster_table(const Grid& grid, const std::vector<Cluster>& clusters);

}  // namespace boldloop
