#pragma once

#include "boldloop/v1/model.pb.h"
#include "signal/model_space.hpp"

/// Between a model's space and its fields in the model file. Readers throw if parts do not fit.
namespace boldloop {

void put_space(const ModelSpace& space, v1::Model& message);
ModelSpace space_of(const v1::Model& message);

v1::Adaptation to_message(const Adaptation& adaptation);
/// `grid` is the template's.
Adaptation from_message(const v1::Adaptation& message, const Grid& grid);

}  // namespace boldloop
