#pragma once

#include "offline/mask_placement.hpp"
#include "offline/settings.hpp"
#include "store/model_file.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

struct TrainingOptions {
  MaskOptions mask;
  FixedSettings fixed;
  /// For the rs-sbc's predictive map; 0 for none.
  int map_repeats = 0;
  /// The model to continue from, if any.
  std::shared_ptr<const ModelFile> base;
  bool any_phase_encoding = false;
};

struct TrainingSpace {
  std::shared_ptr<const ModelSpace> space;
  std::vector<PlacedMask> masks;
};

/// The space of run `first`, or that of the base model, adapted to this head if it is a group's.
/// Native masks lie in run 0. Throws if the runs differ in phase encoding.
TrainingSpace make_space(const std::vector<RecordedRun>& runs, std::size_t first,
                         const TrainingOptions& options);

}  // namespace boldloop
