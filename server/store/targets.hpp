#pragma once

#include "store/labels.hpp"

namespace boldloop {

/// Sorts a continuous target into up to three bins of like size, and makes those the classes. They
/// serve only to select voxels and to form blocks and folds. A target that is not a number has
/// none.
void bin_targets(LabelledRuns& data);

}  // namespace boldloop
