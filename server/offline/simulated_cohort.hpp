#pragma once

#include <optional>
#include <random>

#include "imaging/warp.hpp"
#include "offline/simulated_run.hpp"

namespace boldloop {

/// One of a database of people: the common head under a known, smooth warp of some 10 mm.
struct SimulatedPerson {
  SimulatedHead head;
  /// From the common head to this one. It mirrors for someone who is affected on the right.
  Warp from_common;
  /// On the head's grid; all 0 without a stroke.
  Image lesion;

  /// With a side, a stroke has taken about a sixth of that hemisphere, and responses are mirrored
  /// with it.
  static SimulatedPerson make(std::mt19937_64 random, std::optional<bool> affected_right);
};

/// The second type of scanner: larger voxels, less coverage, a longer TR and three times the gain.
void use_second_scanner(ScanSetup& setup);

}  // namespace boldloop
