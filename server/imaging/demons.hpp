#pragma once

#include "imaging/warp.hpp"

namespace boldloop {

/// A few steps of ITK's diffeomorphic demons (Vercauteren et al. 2009) between two images of like
/// intensities on one grid, which must lie along the world's axes. Returns where each point of
/// `fixed` lies in `moving`.
Warp run_demons(const Image& fixed, const Image& moving, int steps, double smoothing_mm);

}  // namespace boldloop
