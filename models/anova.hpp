#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// Running sums for a one-way analysis of variance of every feature. Sums over disjoint samples
/// add up, so one pass over the data serves all folds.
class Anova {
 public:
  Anova(int class_count, Eigen::Index feature_count);

  void add(const Eigen::ArrayXf& sample, int label);
  Anova& operator+=(const Anova& other);

  [[nodiscard]] Eigen::ArrayXf standard_deviations() const;
  /// Up to `count` features, largest F first. Constant features are never among them.
  [[nodiscard]] Indices best_features(int count) const;

 private:
  Eigen::VectorXd counts_;
  /// A column for each class.
  Eigen::MatrixXf sums_;
  Eigen::ArrayXf squares_;
};

/// Weights for the best `count` features, best first, whose squares sum to 1 and fall to a
/// twentieth. Against a hard cut, they make a classifier depend far less on the count.
Eigen::ArrayXf taper(Eigen::Index count);

}  // namespace boldloop
