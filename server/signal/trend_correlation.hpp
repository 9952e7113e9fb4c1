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

  /// Nothing if a series is flat. One whose standard deviation is below `least_variation` times its
  /// mean counts as having that much, which fades the correlation towards 0.
  [[nodiscard]] std::optional<double> value(double least_variation = 0) const {
    const Eigen::Matrix3d rest = scatter_ - scatter_.col(0) * scatter_.row(0) / scatter_(0, 0);
    const Eigen::Array2d least = count_ * (least_variation * mean_.tail<2>().array()).square();
    const double correlation =
        rest(1, 2) / std::sqrt(rest.diagonal().tail<2>().array().max(least).prod());
    if (!std::isfinite(correlation)) return std::nullopt;
    return std::clamp(correlation, -1.0, 1.0);
  }

 private:
  int count_ = 0;
  Eigen::Vector3d mean_ = Eigen::Vector3d::Zero();
  Eigen::Matrix3d scatter_ = Eigen::Matrix3d::Zero();
};

}  // namespace boldloop
