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

  /// How many features differ between the classes, at this family-wise error rate (Bonferroni).
  [[nodiscard]] int significant_features(double error_rate) const;

 private:
  /// The share of each feature's variance that lies between the classes, with which F rises.
  [[nodiscard]] Eigen::ArrayXf explained_shares() const;

  Eigen::VectorXd counts_;
  /// A column for each class.
  Eigen::MatrixXf sums_;
  Eigen::ArrayXf squares_;
};

/// Weights for the best `count` features, best first, whose squares sum to 1 and fall to a
/// twentieth. Against a hard cut, they make a classifier depend far less on the count.
Eigen::ArrayXf taper(Eigen::Index count);

}  // namespace boldloop
