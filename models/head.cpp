#include "models/head.hpp"

#include <algorithm>
#include <limits>

namespace boldloop {

std::vector<std::pair<int, int>> class_pairs(int class_count) {
  std::vector<std::pair<int, int>> pairs;
  for (int a = 0; a < class_count; ++a) {
    for (int b = a + 1; b < class_count; ++b) pairs.emplace_back(a, b);
  }
  return pairs;
}

Eigen::VectorXd Head::margins(const Eigen::VectorXd& projections) const {
  Eigen::VectorXd values = projections + biases;
  if (activation == Activation::tanh) values = values.array().tanh();
  if (activation == Activation::sign) values = values.array().sign();
  if (activation == Activation::radial) {
    const Eigen::RowVectorXf point = values.cast<float>();
    values = (-gamma * (support_vectors.rowwise() - point).rowwise().squaredNorm().cast<double>())
                 .array()
                 .exp();
  }
  if (mixing.size() > 0) values = mixing * values + mixing_biases;
  return values;
}

Scores Head::decide_all(const Scores& projections) const {
  Scores result;
  for (Eigen::Index row = 0; row < projections.rows(); ++row) {
    const Eigen::VectorXd decided = decide(projections.row(row));
    result.resize(projections.rows(), decided.size());
    result.row(row) = decided;
  }
  return result;
}

Eigen::VectorXd Head::decide(const Eigen::VectorXd& projections) const {
  const Eigen::VectorXd results = margins(projections);
  if (paired_classes == 0) return gain * results;
  Eigen::VectorXd decisions =
      Eigen::VectorXd::Constant(paired_classes, std::numeric_limits<double>::infinity());
  int pair = 0;
  for (const auto& [a, b] : class_pairs(paired_classes)) {
    decisions[a] = std::min(decisions[a], results[pair]);
    decisions[b] = std::min(decisions[b], -results[pair++]);
  }
  return gain * decisions;
}

}  // namespace boldloop
