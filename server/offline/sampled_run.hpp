#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/model.hpp"
#include "store/mask_file.hpp"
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
};

/// The space of a model whose first training run is `run`.
std::shared_ptr<const ModelSpace> make_space(const RecordedRun& run, const MaskOptions& mask);

/// Follows the head with the tracker that serving uses, each run on its own. Throws if the tracker
/// refuses a run, or if two runs have the same voxels.
std::vector<SampledRun> sample_runs(std::span<const RecordedRun> runs,
                                    const std::shared_ptr<const ModelSpace>& space);

}  // namespace boldloop
