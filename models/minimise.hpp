#pragma once

#include <functional>

#include "models/matrix.hpp"

namespace boldloop {

/// Returns the loss at the parameters, and writes its gradient.
using Objective =
    std::function<double(const Eigen::VectorXd& parameters, Eigen::VectorXd& gradient)>;

/// L-BFGS from `start`. It stops where rounding leaves no way down.
Eigen::VectorXd minimise(Objective objective, Eigen::VectorXd start, int max_iterations);

/// The weighted cross-entropy of the softmax of each labelled row. Replaces `logits` by its
/// gradient.
double cross_entropy(Scores& logits, const Labels& labels, const Eigen::VectorXd& weights);

}  // namespace boldloop
