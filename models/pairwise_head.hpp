#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// Turns one projection for each pair of classes into one decision for each class. Pairs stand in
/// the order (0,1), (0,2) ... (1,2) ..., and a positive margin favours the first.
struct PairwiseHead {
  int class_count = 0;
  Eigen::VectorXd biases;
  /// See calibration.hpp.
  double sharpness = 1;

  /// Each class's smallest margin against another. Unlike votes these are continuous and never
  /// tie, and a class that wins all its pairs still has the largest.
  [[nodiscard]] Eigen::VectorXd decide(const Eigen::VectorXd& projections) const;
};

}  // namespace boldloop
