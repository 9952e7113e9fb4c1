#pragma once

#include <optional>
#include <vector>

#include "imaging/motion.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

struct RunMotion {
  std::uint32_t reference_volume = 0;
  /// For each volume number. Absent where the volume is missing, bad or matches nowhere.
  std::vector<std::optional<HeadMotion>> motion;
};

/// Realigns every volume, the unsteady ones too. The default reference is the first steady volume.
RunMotion estimate_motion(const RecordedRun& run, std::optional<std::uint32_t> reference_volume);

}  // namespace boldloop
