#pragma once

#include <string>
#include <vector>

#include "offline/maps/design_matrix.hpp"
#include "offline/mask_placement.hpp"
#include "store/labels.hpp"

namespace boldloop {

struct MapDataOptions {
  std::string contrast;
  /// Only its events files and its column count.
  LabelOptions events;
  /// Labels that are no conditions.
  std::vector<std::string> ignored;
  /// Added to every onset.
  double shift_s = 0;
  /// The moment that a volume stands for, as a share of the TR. Its slices span the whole.
  double slice_time = 0.5;
  MaskOptions mask;
  /// A scan of the same head whose space the map takes; empty for the first run.
  Path reference;
  /// Of whole volumes, before masking.
  double fwhm_mm = 0;
  double high_pass_s = 100;
  /// A volume with more framewise displacement is censored.
  double censor_mm = 1;
  /// The runs are on one grid and realigned already. Their motion is then in these files, if any.
  bool realigned = false;
  std::vector<Path> motion_files;
};

struct MapRun {
  /// A row for each volume, a column for each voxel of the mask.
  Matrix values;
  DesignMatrix design;
  ReducedDesign reduced;
  double repetition_time_s = 0;
  int censored_volumes = 0;
  /// Among the runs that were given.
  std::size_t place = 0;
};

/// Runs in the space of one steady volume.
struct MapData {
  ModelSpace space;
  /// Of the first run that is used, unsmoothed.
  Image mean;
  std::vector<MapRun> runs;
};

/// A value for each voxel of the mask, and 0 elsewhere.
Image as_image(const ModelSpace& space, const Eigen::ArrayXf& values);

/// A run without a condition of the contrast is left out, with a warning.
MapData load_map_data(const std::vector<RecordedRun>& runs, const MapDataOptions& options);

}  // namespace boldloop
