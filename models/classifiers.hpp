#pragma once

#include <span>
#include <string_view>

#include "models/problem.hpp"

namespace boldloop {

// Classes count equally whatever their size, and every class must have labelled rows.

Fit fit_svm(const Problem& problem, const Hyperparameters& hyper);
Fit fit_svm_rbf(const Problem& problem, const Hyperparameters& hyper);
Fit fit_svr(const Problem& problem, const Hyperparameters& hyper);
Fit fit_lda(const Problem& problem, const Hyperparameters& hyper);
Fit fit_logistic(const Problem& problem, const Hyperparameters& hyper);
Fit fit_network(const Problem& problem, const Hyperparameters& hyper);
Fit fit_crf(const Problem& problem, const Hyperparameters& hyper);
Fit fit_sbc(const Problem& problem, const Hyperparameters& hyper);
Fit fit_sbc_lin(const Problem& problem, const Hyperparameters& hyper);
Fit fit_rs_sbc(const Problem& problem, const Hyperparameters& hyper);

struct Classifier {
  std::string_view name;
  Fit (*fit)(const Problem&, const Hyperparameters&) = nullptr;
  bool has_cost = false;
  bool has_shrinkage = false;
  bool has_gamma = false;
  /// Quick enough to be tried at every smoothing, drift filter and voxel count.
  bool quick = false;
  /// Linear and calibrated alike, so that several add up to one model.
  bool averages = false;
  /// Chooses its own voxels, so by default it gets all, and none is weighted down.
  bool sparse = false;
  /// Has members and a subspace.
  bool ensemble = false;
  /// Learns its own forward filter.
  bool temporal = false;
};

std::span<const Classifier> classifiers();
/// Null if there is none of that name.
const Classifier* find_classifier(std::string_view name);

}  // namespace boldloop
