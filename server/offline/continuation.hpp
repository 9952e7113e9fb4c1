#pragma once

#include "offline/training_set.hpp"

/// Continued training adds new runs' evidence to a model's own, so it needs none of the old data.
namespace boldloop {

/// A linear model as one map for each class, or for its target, over its whole mask. Throws if the
/// model is not linear.
Fit linear_part(const Decoder& decoder, const ModelSpace& space);

/// `decoder`, with `base_gain` times the set's base added to its decisions.
Decoder add_base(const TrainingSet& set, Decoder decoder, double base_gain);

}  // namespace boldloop
