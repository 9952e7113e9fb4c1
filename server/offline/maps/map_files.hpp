#pragma once

#include "offline/maps/activation_map.hpp"
#include "offline/maps/clusters.hpp"

namespace boldloop {

/// What `map -o OUT.nii.gz` writes.
struct MapFiles {
  Path scores;
  /// OUT_t.nii.gz, for a GLM.
  Path t;
  /// OUT_mask.nii.gz, OUT_clusters.tsv, OUT_design-1.tsv and so on, and OUT.png.
  Path mask;
  Path clusters;
  std::vector<Path> designs;
  Path picture;

  MapFiles(const Path& output, std::size_t run_count);

  [[nodiscard]] std::vector<Path> all() const;
  /// Also removes those of them that an earlier map left, and this one does not have.
  void write(const MapData& data, const ActivationMap& map,
             const std::vector<Cluster>& found) const;
};

}  // namespace boldloop
