#pragma once

#include "store/model_file.hpp"
#include "store/study/study_file.hpp"

namespace boldloop {

/// A mask, in the space of the scan or the template that it was drawn on. So a region reaches each
/// session as a model's weights do.
ModelFile make_region(const SourceFiles& files);

}  // namespace boldloop
