#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// Counts of true class (rows) against decoded class (columns, the last for "no decision").
class Confusion {
 public:
  explicit Confusion(int class_count)
      : counts_(Eigen::MatrixXi::Zero(class_count, class_count + 1)) {}

  /// `decoded` may be kNoLabel, which counts as wrong.
  void add(int truth, int decoded) {
    ++counts_(truth, decoded == kNoLabel ? counts_.cols() - 1 : decoded);
  }
  Confusion& operator+=(const Confusion& other) {
    counts_ += other.counts_;
    return *this;
  }

  [[nodiscard]] const Eigen::MatrixXi& counts() const { return counts_; }
  [[nodiscard]] int total() const { return counts_.sum(); }
  [[nodiscard]] int undecided() const { return counts_.rightCols(1).sum(); }
  /// The mean recall of the classes that occur.
  [[nodiscard]] double balanced_accuracy() const {
    const Eigen::ArrayXd sizes = counts_.rowwise().sum().cast<double>();
    const Eigen::ArrayXd recalls = counts_.diagonal().cast<double>().array() / sizes.max(1);
    return recalls.sum() / static_cast<double>((sizes > 0).count());
  }

 private:
  Eigen::MatrixXi counts_;
};

}  // namespace boldloop
