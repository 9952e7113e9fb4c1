#include "models/problem.hpp"

namespace boldloop {

Indices Problem::labelled() const {
  Indices rows;
  for (int row = 0; row < std::ssize(labels); ++row) {
    if (labels[row] != kNoLabel) rows.push_back(row);
  }
  return rows;
}

Indices Problem::rows_of(int a, int b) const {
  Indices rows = labelled();
  std::erase_if(rows, [&](int row) { return labels[row] != a && labels[row] != b; });
  return rows;
}

Eigen::VectorXd Problem::balance(const Indices& rows) const {
  Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(class_count);
  for (const int row : rows) sizes[labels[row]] += 1;
  const Eigen::VectorXd weights = sizes(pick(labels, rows)).inverse();
  return weights / weights.mean();
}

Scores Fit::projections(const Matrix& features) const {
  if (maps.nonZeros() * 10 < maps.size())
    return (maps * features.transpose()).transpose().cast<double>();
  return product_transposed(features, Matrix(maps)).cast<double>();
}

Scores Fit::decisions(const Matrix& features) const {
  return head.decide_all(projections(features));
}

Fit Fit::by_class() const {
  const int classes = head.paired_classes;
  if (classes == 0) return *this;
  Scores signs = Scores::Zero(classes, maps.rows());
  int pair = 0;
  for (const auto& [a, b] : class_pairs(classes)) {
    signs(a, pair) = 1.0 / classes;
    signs(b, pair++) = -1.0 / classes;
  }
  return {.maps = product(signs.cast<float>(), Matrix(maps)).sparseView(),
          .head = {.biases = signs * head.biases}};
}

}  // namespace boldloop
