#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <Eigen/Core>

namespace boldloop {

/// Pearson's correlation of two series, after a linear trend is removed from each.
class TrendCorrelation {
 public:
  void add(double time_s, double first, double second) {
    const Eigen::Vector3d step = Eigen::Vector3d(time_s, first, second) - mean_;
    ++count_;
    mean_ += step / count_;
    scatter_ += step * step.transpose() * (1 - 1.0 / count_);
  }

  [[nodiscard]] int count() const { return count_; }

  /// Nothing if a series is flat.
  [[nodiscard]] std::optional<double> value() const {
    const Eigen::Matrix3d rest = scatter_ - scatter_.col(0) * scatter_.row(0) / scatter_(0, 0);
    const double correlation = rest(1, 2) / std::sqrt(rest(1, 1) * rest(2, 2));
    if (!std::isfinite(correlation)) return std::nullopt;
    return std::clamp(correlation, -1.0, 1.0);
  }

 private:
  int count_ = 0;
  Eigen::Vector3d mean_ = Eigen::Vector3d::Zero();
  Eigen::Matrix3d scatter_ = Eigen::Matrix3d::Zero();
};

}  // namespace boldloop
