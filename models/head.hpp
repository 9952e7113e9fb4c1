#pragma once

#include <cstdint>

#include "models/matrix.hpp"

namespace boldloop {

/// Turns a volume's projections into one decision for each class, or into one value. Every
/// classifier's is a case of: add biases, activate, mix, compare pairs, scale.
struct Head {
  /// The numbers are those of the model file.
  enum class Activation : std::uint8_t { none, tanh, sign, radial };

  Eigen::VectorXd biases;
  Activation activation = Activation::none;
  /// Radial: exp(-gamma * squared distance) to each row.
  Matrix support_vectors;
  double gamma = 0;
  /// If not empty, a row for each result.
  Scores mixing;
  Eigen::VectorXd mixing_biases;
  /// If not 0, the results are margins for each pair of this many classes, in the order (0,1),
  /// (0,2) ... (1,2) ..., positive for the first. A class's decision is then its smallest margin.
  /// Unlike votes these never tie, and a class that wins all its pairs still has the largest.
  int paired_classes = 0;
  double gain = 1;

  [[nodiscard]] Eigen::VectorXd decide(const Eigen::VectorXd& projections) const;
  /// A row for each row.
  [[nodiscard]] Scores decide_all(const Scores& projections) const;
  /// Before pairs are compared and the gain is applied.
  [[nodiscard]] Eigen::VectorXd margins(const Eigen::VectorXd& projections) const;
};

/// All pairs of classes, in Head's order.
std::vector<std::pair<int, int>> class_pairs(int class_count);

}  // namespace boldloop
