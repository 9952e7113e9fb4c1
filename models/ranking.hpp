#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// Places in `scores`; ties keep their order.
Indices strongest_first(const Eigen::ArrayXf& scores);

/// The mean sensitivity over false-positive rates from 0 to 0.1. Chance is 0.05. It is not a number
/// unless there are both positives and negatives.
double partial_roc_area(const Eigen::ArrayXf& scores, const std::vector<bool>& positive);

}  // namespace boldloop
