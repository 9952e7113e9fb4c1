#pragma once

#include "models/problem.hpp"

/// Random-subspace ensembles of sparse Bayesian classifiers (Kuncheva and Plumpton 2010).
namespace boldloop {

/// The chance that each of `members` draws of `drawn` from `total` voxels holds a relevant one.
double usability(int total, int relevant, int drawn, int members);
/// The chance, approximately, that each relevant voxel is in some draw.
double coverage(int total, int relevant, int drawn, int members);

/// Sets whichever of `members` and `subspace` is 0, by ten-fold cross-validation over blocks among
/// sixteen pairs that are all usable and covering.
void choose_ensemble(const Problem& problem, Hyperparameters& hyper);

/// For each pair of classes and each feature: its mean weight over repeated ensembles if at least
/// half of them select it, and otherwise 0.
Matrix predictive_map(const Problem& problem, const Hyperparameters& hyper, int repeats);

}  // namespace boldloop
