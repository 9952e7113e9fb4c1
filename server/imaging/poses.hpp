#pragma once

#include <vector>

#include "imaging/image.hpp"

namespace boldloop {

/// The outline of a head, in a few thousand voxels.
Image outline(Image image);

/// Where a search between two outlines may start, likeliest first: centres matched; the headers as
/// they are, which suits a partial field of view; then centres matched and the head turned.
std::vector<Rigid> starting_poses(const Image& fixed, const Image& moving);

}  // namespace boldloop
