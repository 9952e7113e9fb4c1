#pragma once

#include <cmath>

#include <Eigen/Core>

namespace boldloop {

/// The baseline that needs no schedule: a mean of earlier volumes whose weights fall exponentially
/// with their age. It takes in the responses too, so one that lasts fades.
template <typename Scalar>
class RunningMean {
 public:
  using Values = Eigen::ArrayX<Scalar>;

  /// With an infinite time constant, all earlier volumes count alike.
  explicit RunningMean(double time_constant_s) : time_constant_s_(time_constant_s) {}

  void restart() { weight_ = 0; }

  /// Replaces `values` by their distance from the mean so far, and then learns from them.
  void remove_from(Values& values, double time_s) {
    if (weight_ == 0) {
      mean_ = values;
      last_time_s_ = time_s;
    }
    weight_ = weight_ * std::exp((last_time_s_ - time_s) / time_constant_s_) + 1;
    last_time_s_ = time_s;
    values -= mean_;
    mean_ += values * static_cast<Scalar>(1 / weight_);
  }

 private:
  double time_constant_s_;
  Values mean_;
  double weight_ = 0;
  double last_time_s_ = 0;
};

}  // namespace boldloop
