#pragma once

#include <string>

#include "imaging/image.hpp"

namespace boldloop {

/// A PNG, as a data URL, of up to eight axial slices of `overlay` on `anatomy`: those with the most
/// weight, from below upwards, with the person's left on the left. Positive is warm, negative cool.
std::string overlay_picture(const Image& anatomy, const Image& overlay);

}  // namespace boldloop
