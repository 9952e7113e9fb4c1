#pragma once

#include "offline/maps/map_data.hpp"

namespace boldloop {

/// All runs end to end, as the correlation methods see them. Everything in the design but the
/// contrast is regressed out, and each voxel of each run has unit variance.
struct Series {
  /// A row for each voxel of the mask, a column for each volume.
  Matrix voxels;
  /// Rows of unit length. The first is the contrast's regressor. The others are surrogates: random,
  /// with its spectrum, and uncorrelated with the whole design. Their maps show what chance gives.
  Matrix regressors;
};

Series standardise(const std::vector<MapRun>& runs, int surrogates);

}  // namespace boldloop
