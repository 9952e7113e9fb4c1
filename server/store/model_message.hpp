#pragma once

#include "boldloop/v1/model.pb.h"
#include "signal/model.hpp"

namespace boldloop {

v1::Model to_message(const Model& model);
/// Throws unless all its parts fit together, and fit the space that was read from it.
Model from_message(const v1::Model& message, std::shared_ptr<const ModelSpace> space);

}  // namespace boldloop
