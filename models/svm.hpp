#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// Support vector machines for every pair of classes, in PairwiseHead's order. The margin of a
/// sample is its row of the kernel times `coefficients`, plus `biases`.
struct PairwiseSvm {
  /// A row for each row of the kernel (zero unless it is a support vector), a column for each pair.
  Matrix coefficients;
  Eigen::VectorXd biases;
};

/// Trains LIBSVM's C-SVC on the samples in `training`, each of whose classes must occur. A class's
/// cost is inversely proportional to its size, so unbalanced classes count equally.
PairwiseSvm fit_svm(const Matrix& kernel, const Labels& labels, const Indices& training,
                    int class_count, double cost);

}  // namespace boldloop
