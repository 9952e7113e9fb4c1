#pragma once

#include <functional>
#include <optional>

#include "models/head.hpp"

namespace boldloop {

/// What a classifier learns from: every decided volume in order of time, labelled or not. Features
/// are scaled so that their variances sum to 1.
struct Problem {
  Matrix features;
  int class_count = 0;
  /// kNoLabel for rest and for what is held out.
  Labels labels;
  /// For regression, whose labels are coarse bins of these.
  std::vector<double> targets;
  Indices blocks;
  /// The time since the previous row; infinite where a run starts or recovers.
  std::vector<double> steps_s;
  /// Whether a solver may stop well short of its optimum, as it may when settings are compared.
  bool is_rough = false;
  /// Calls a function with each number below a count, perhaps on several threads.
  std::function<void(std::size_t, const std::function<void(std::size_t)>&)> for_each =
      [](std::size_t count, const auto& work) {
        for (std::size_t i = 0; i < count; ++i) work(i);
      };

  [[nodiscard]] Indices labelled() const;
  [[nodiscard]] Indices rows_of(int a, int b) const;
  /// For `rows`: weights with a mean of 1 under which their classes count equally.
  [[nodiscard]] Eigen::VectorXd balance(const Indices& rows) const;
};

/// Each classifier reads those that concern it.
struct Hyperparameters {
  double cost = 1;
  double shrinkage = 0.5;
  double gamma = 0.1;
  /// The size of a random-subspace ensemble, and the share of voxels that each member sees.
  int members = 0;
  double subspace = 0;
  bool vote = false;
  /// A CRF learns it unless it is set.
  std::optional<double> persistence_s;
};

struct Fit {
  /// A column for each feature.
  Maps maps;
  Head head;
  /// Of the forward filter that the classifier was trained with.
  double persistence_s = 0;
  /// Of a linear SVM: its signed dual coefficients, a row for each map and a column for each
  /// labelled row.
  Matrix alphas;

  /// A row for each row of `features`.
  [[nodiscard]] Scores projections(const Matrix& features) const;
  [[nodiscard]] Scores decisions(const Matrix& features) const;
  /// For a linear pairwise fit: one map for each class, the mean of its margins.
  [[nodiscard]] Fit by_class() const;
};

}  // namespace boldloop
