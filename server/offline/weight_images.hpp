#pragma once

#include "signal/source.hpp"

namespace boldloop {

/// The NIfTI intent name of weight images that do not each stand for one class.
inline constexpr const char* kNotClassMaps = "not class maps";

/// What `weight_images` shows: a name for each pair or class, the target, or "importance".
std::vector<std::string> map_names(const DecoderSource& source);

/// The maps as they act on raw intensities, with any gain for feedback. Where they are only a
/// kernel's voxels, hidden units or voters, one image of their root sum of squares.
std::vector<Image> weight_images(const DecoderSource& source);

/// The same for any source. A mask gives one image, whose product with a volume is its mean.
std::vector<Image> weight_images(const Source& source);

}  // namespace boldloop
