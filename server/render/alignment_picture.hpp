#pragma once

#include <string>

#include "imaging/brain.hpp"
#include "imaging/warp.hpp"

namespace boldloop {

/// A PNG of six cuts: `standard` above, and below it the scan under the warp, with the standard's
/// outline in orange and what was left out of registration in blue. Left is on the left.
std::string alignment_picture(const Brain& standard, const Image& scan, const Image& known,
                              const Warp& to_scan);

/// A PNG of three cuts of a volume through the overlay's peak, or else through the head's middle.
/// `to_overlay` leads from the volume's world to the overlay's. Positive is warm, negative cool.
std::string slices_picture(const Image& volume, const Image& overlay, const Affine& to_overlay);

}  // namespace boldloop
