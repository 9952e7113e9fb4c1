#pragma once

#include <memory>
#include <string>
#include <vector>

#include "imaging/motion.hpp"
#include "signal/model.hpp"
#include "signal/motion_rule.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

/// A run in a model's space: the volumes that a live baseline would learn from, at the mask.
struct SampledRun {
  struct Row {
    std::uint32_t number = 0;
    double time_s = 0;
    /// As in Sample. The baseline restarts wherever it changes.
    int stretch = 0;
    /// Whether a session would give this volume a value. Only these are trained on.
    bool decided = false;
    Displacement displacement;
    HeadMotion motion;
    /// Its place in `values`.
    int place = 0;
  };

  std::vector<Row> rows;
  Matrix values;
  /// Of the voxels as read.
  std::string hash;
  /// For each volume at which it is known.
  std::vector<float> framewise_displacement_mm;
};

/// Reads the run through the processor that serving uses, as a session of its own, and calls
/// `advance` after each volume. Throws if the run is refused for its head.
SampledRun sample_run(const RecordedRun& run, const std::shared_ptr<const ModelSpace>& space,
                      const std::function<void()>& advance);

/// The hash that sampling the run would give it.
std::string hash_of_voxels(const RecordedRun& run);

/// Each run on its own. Also throws if two have the same voxels.
std::vector<SampledRun> sample_runs(std::span<const RecordedRun> runs,
                                    const std::shared_ptr<const ModelSpace>& space);

}  // namespace boldloop
