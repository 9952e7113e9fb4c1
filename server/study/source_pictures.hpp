#pragma once

#include "boldloop/v1/common.pb.h"
#include "signal/source.hpp"

namespace boldloop {

/// Where an alignment puts a model's space in the session's reference.
Warp warp_of(const v1::Alignment& alignment, const Adaptation* adaptation);

/// A PNG of the model's head above the scan's, with the model's outline on that.
std::string outline_picture(const ModelSpace& space, const Image& scan, const Warp& to_scan);

/// The model's first map, or the region, on the scan's grid.
Image weights_on(const Source& source, const Grid& scan, const Warp& to_scan);

}  // namespace boldloop
