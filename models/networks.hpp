#pragma once

#include "models/minimise.hpp"
#include "models/problem.hpp"

/// The losses of the classifiers that are trained by gradient. Parameters start with a row of
/// weights for each map, then the maps' biases. `problem` must outlive the objective.
namespace boldloop {

inline constexpr int kHiddenUnits = 10;

Objective logistic_objective(const Problem& problem, double cost);
/// Then a row of weights for each class, and the classes' biases.
Objective network_objective(const Problem& problem, double cost);
/// Then the logarithm of the persistence. The loss is that of the chain's marginals, given all
/// volumes or only the earlier ones.
Objective crf_objective(const Problem& problem, const Hyperparameters& hyper, bool causal);

}  // namespace boldloop
