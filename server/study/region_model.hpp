#pragma once

#include "store/model_file.hpp"
#include "store/study/study_file.hpp"

namespace boldloop {

/// A model whose one map is the mean of a mask, in the space of the scan or the template that the
/// mask was drawn on. So a region reaches each session as weights do.
ModelFile make_region(const SourceFiles& files);

/// The region of one voxel that stands for a participant's head.
ModelFile make_head(const Image& scan);

}  // namespace boldloop
