#pragma once

#include <string>

#include "imaging/brain.hpp"
#include "imaging/warp.hpp"

namespace boldloop {

/// A PNG of six cuts: `standard` above, and below it the scan under the warp, with the standard's
/// outline in orange and what was left out of registration in blue. Left is on the left.
std::string alignment_picture(const Brain& standard, const Image& scan, const Image& known,
                              const Warp& to_scan);

}  // namespace boldloop
