#pragma once

#include "store/recorded_run.hpp"

namespace boldloop {

/// Plays a run into a folder as a scanner would export it, `speed` times as fast: the vendor's own
/// files under neutral names, or a NIfTI file for each volume of a NIfTI run. Stops early if the
/// program is asked to. Unless `replace` is set, it refuses at the outset to replace any file.
void rehearse(const RecordedRun& run, const Path& folder, double speed, bool replace);

}  // namespace boldloop
