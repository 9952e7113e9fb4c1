#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// Logistic regression in which each weight has its own prior precision, chosen by marginal
/// likelihood so that nearly all become zero (Tipping and Faul 2003).
class SparseBayes {
 public:
  /// How much a basis overlaps the model, and how much of the error it explains.
  struct Factors {
    Eigen::ArrayXd sparsity;
    Eigen::ArrayXd quality;
  };

  /// Fits at once. `bases` has a row for each basis and a column for each sample; `targets` are 0
  /// or 1, and `importance` weights the samples.
  SparseBayes(const Matrix& bases, Eigen::VectorXd targets, Eigen::VectorXd importance);

  /// The bases that kept a weight.
  [[nodiscard]] const Indices& active() const { return active_; }
  [[nodiscard]] Eigen::VectorXd weights() const { return weights_.tail(active_.size()); }
  [[nodiscard]] double bias() const { return weights_[0]; }
  /// The bias's comes first.
  [[nodiscard]] const Eigen::VectorXd& precisions() const { return precisions_; }
  /// For bases that are not active.
  [[nodiscard]] Factors factors(const Matrix& bases) const;

 private:
  void find_mode();
  /// Makes the best change among the active bases and `candidates`. Returns false if none gains.
  bool step(const Matrix& candidates, const Indices& numbers);

  Eigen::VectorXd targets_;
  Eigen::VectorXd importance_;
  Indices active_;
  /// A row of ones, then the active bases.
  Scores design_;
  Eigen::VectorXd weights_;
  Eigen::VectorXd precisions_;
  /// At the mode: each sample's curvature and error, and the inverse of the Hessian's factor.
  Eigen::VectorXd curvature_;
  Eigen::VectorXd errors_;
  Eigen::MatrixXd whitening_;
};

}  // namespace boldloop
