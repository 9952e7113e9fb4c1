#pragma once

#include <cmath>

#include <Eigen/Core>

namespace boldloop {

/// A straight line through the volumes of rest, whose weights fall exponentially with their age.
/// It goes on through regulation without learning, so it follows drift and leaves success whole.
/// Like Baseline it is linear, and runs on projections.
class RestBaseline {
 public:
  explicit RestBaseline(double memory_s) : memory_s_(memory_s) {}

  /// All the rest that it has seen.
  [[nodiscard]] double learned_s() const { return learned_s_; }

  [[nodiscard]] Eigen::ArrayXd at(double time_s) const {
    return mean_ + covariance_ * ((time_s - mean_time_s_) / (time_variance_ + kStiffness));
  }

  void learn(const Eigen::ArrayXd& values, double time_s, double duration_s) {
    if (learned_s_ == 0) {
      mean_ = values;
      covariance_.setZero(values.size());
      mean_time_s_ = last_time_s_ = time_s;
    }
    const double kept = std::exp((last_time_s_ - time_s) / memory_s_);
    weight_s_ = kept * weight_s_ + duration_s;
    const double share = duration_s / weight_s_;
    const double later_s = time_s - mean_time_s_;
    covariance_ = kept * covariance_ + duration_s * (1 - share) * later_s * (values - mean_);
    time_variance_ = kept * time_variance_ + duration_s * (1 - share) * later_s * later_s;
    mean_ += share * (values - mean_);
    mean_time_s_ += share * later_s;
    last_time_s_ = time_s;
    learned_s_ += duration_s;
  }

 private:
  /// A ridge on the slope, in s^3. One rest of 28 s earns half of its own slope, and two rests a
  /// block apart nearly all of it, so noise in a short first rest is not extrapolated.
  static constexpr double kStiffness = 1800;

  double memory_s_;
  double learned_s_ = 0;
  double weight_s_ = 0;
  double last_time_s_ = 0;
  double mean_time_s_ = 0;
  /// These two are weighted sums, not means.
  double time_variance_ = 0;
  Eigen::ArrayXd covariance_;
  Eigen::ArrayXd mean_;
};

}  // namespace boldloop
