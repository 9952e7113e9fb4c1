#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/model.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

/// A run in a model's space: the volumes that a live baseline would learn from, at the mask.
struct SampledRun {
  struct Row {
    std::uint32_t number = 0;
    double time_s = 0;
    bool restarts_baseline = false;
    /// Whether a session would give this volume a value. Only these are trained on.
    bool decided = false;
  };

  std::vector<Row> rows;
  Matrix values;
  /// Of the voxels as read.
  std::string hash;
  /// For each volume at which it is known.
  std::vector<float> framewise_displacement_mm;
};

/// Follows the head with the tracker that serving uses, and calls `advance` after each volume.
/// Throws if the tracker refuses the run.
SampledRun sample_run(const RecordedRun& run, const std::shared_ptr<const ModelSpace>& space,
                      const std::function<void()>& advance);

/// Each run on its own. Also throws if two have the same voxels.
std::vector<SampledRun> sample_runs(std::span<const RecordedRun> runs,
                                    const std::shared_ptr<const ModelSpace>& space);

}  // namespace boldloop
