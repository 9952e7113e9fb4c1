#pragma once

#include "base/files.hpp"
#include "imaging/acquisition.hpp"
#include "imaging/grid.hpp"

namespace boldloop {

/// What a run's JSON sidecars say, its own before inherited ones. The TR is as written.
Acquisition read_sidecars(const Path& run, const Grid& grid);

/// Writes one beside `run`. One that another program wrote is left as it is, with a warning.
void write_sidecar(const Path& run, const Grid& grid, const Acquisition& acquisition);

}  // namespace boldloop
