#pragma once

#include <string>

#include "imaging/image.hpp"

namespace boldloop {

/// A PNG, as a data URL, of up to eight axial slices of `overlay` on `anatomy`: those with the most
/// weight, from below upwards, with the person's left on the left. Positive is warm, negative cool.
std::string overlay_picture(const Image& anatomy, const Image& overlay);

/// A PNG of up to 24 axial slices through what `overlay` shows, in rows of six, from below upwards.
/// Its colours run from red at the least value to yellow at the largest. The first nine `peaks`
/// are numbered.
std::string map_picture(const Image& anatomy, const Image& overlay, const std::vector<Vec3>& peaks);

}  // namespace boldloop
