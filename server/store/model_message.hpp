#pragma once

#include "boldloop/v1/model.pb.h"
#include "pipeline/model.hpp"

namespace boldloop {

v1::Model to_message(const Model& model);
/// Throws unless all its parts fit together.
Model from_message(const v1::Model& message);

}  // namespace boldloop
