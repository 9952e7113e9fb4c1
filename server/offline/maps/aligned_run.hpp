#pragma once

#include "offline/maps/map_data.hpp"

namespace boldloop {

/// Every volume of a run in a map's space.
struct AlignedRun {
  /// A volume that is missing or matches nowhere repeats the last good one.
  Matrix values;
  Image mean;
  /// Unsteady, moving, missing or bad.
  std::vector<bool> censored;
  /// Empty if it is unknown.
  std::vector<HeadMotion> motion;
};

/// The first steady volume, or of a realigned run the first that is not blank.
Image map_reference(const RecordedRun& run, bool realigned);

/// Throws if the run shows another head than the space's.
AlignedRun align_run(const RecordedRun& run, const ModelSpace& space, const MapDataOptions& options,
                     const Path& motion_file);

}  // namespace boldloop
