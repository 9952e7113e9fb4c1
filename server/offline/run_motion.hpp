#pragma once

#include <optional>
#include <vector>

#include "imaging/motion.hpp"
#include "signal/settling_window.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

struct RunMotion {
  std::uint32_t reference_volume = 0;
  /// For each volume number. Absent where the volume is missing, bad or matches nowhere.
  std::vector<std::optional<HeadMotion>> motion;
};

/// The given volume, or else the first steady one, or else the first that is not blank.
SettlingWindow::Entry find_reference(const RecordedRun& run, std::optional<std::uint32_t> number);

/// Gets each volume that matches, and where the reference's points lie in it.
using MotionVisitor = std::function<void(std::uint32_t number, const Image&, const Rigid&)>;

/// Realigns every volume, the unsteady ones too. The default reference is the first steady volume.
RunMotion estimate_motion(const RecordedRun& run, std::optional<std::uint32_t> reference_volume,
                          const MotionVisitor& visit = {});

}  // namespace boldloop
