#include "offline/maps/clusters.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "imaging/masks.hpp"
#include "imaging/sampling.hpp"

namespace boldloop {

std::vector<Cluster> find_clusters(const Image& scores, const VoxelList& voxels, int fewest) {
  std::vector<Cluster> clusters;
  for (VoxelList& part : connected_parts(indicator(scores.grid, voxels))) {
    if (std::ssize(part) < fewest) continue;
    const auto peak =
        std::ranges::max(part, {}, [&](std::uint32_t voxel) { return scores.values[voxel]; });
    const Vec3 centre = Points(scores.grid, part).matrix().colwise().mean().cast<double>();
    clusters.push_back(
        {std::move(part), scores.values[peak], scores.grid.position_of(peak), centre});
  }
  std::ranges::sort(clusters, std::greater(), &Cluster::peak);
  return clusters;
}

Image label_clusters(const Grid& grid, const std::vector<Cluster>& clusters) {
  Image labels(grid);
  for (std::size_t i = 0; i < clusters.size(); ++i)
    labels.array()(clusters[i].voxels) = static_cast<float>(i + 1);
  return labels;
}

std::string cluster_table(const Grid& grid, const std::vector<Cluster>& clusters) {
  const double voxel_mm3 = std::abs(grid.index_to_world.linear().determinant());
  std::string table =
      "cluster\tvoxels\tvolume_mm3\tpeak\tpeak_x\tpeak_y\tpeak_z\tcentre_x\tcentre_y\tcentre_z\n";
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    const auto& [voxels, peak, at, centre] = clusters[i];
    table += fmt::format("{}\t{}\t{:.0f}\t{:.3f}\t{:.1f}\t{:.1f}\n", i + 1, voxels.size(),
                         static_cast<double>(voxels.size()) * voxel_mm3, peak,
                         fmt::join(at.begin(), at.end(), "\t"),
                         fmt::join(centre.begin(), centre.end(), "\t"));
  }
  return table;
}

}  // namespace boldloop
