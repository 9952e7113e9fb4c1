#pragma once

#include "imaging/image.hpp"

namespace boldloop {

/// Climbs the correlation of two small, blurred images from `start` with ITK, on one thread and
/// without randomness. Both transforms lead from the fixed world to the moving one. Returns `start`
/// if the images do not overlap there.
Rigid search_rigid(const Image& fixed, const Image& moving, const Rigid& start);

}  // namespace boldloop
