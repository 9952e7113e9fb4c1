#pragma once

#include "signal/head_tracker.hpp"
#include "signal/trend_correlation.hpp"

namespace boldloop {

/// As in the API.
struct Quality {
  double global_signal = 0;
  std::optional<double> dvars_percent;
  std::optional<double> tsnr;
  std::optional<double> motion_correlation;
  std::optional<double> global_correlation;
};

/// Measures one run on an even sample of the brain's voxels, realigned.
class QualityMeter {
 public:
  /// Nothing for a volume whose place is unknown. `signal` is what the feedback is made from.
  std::optional<Quality> measure(const Tracking& tracking, std::optional<double> signal);

 private:
  /// Sums over the volumes since the head settled, of each voxel's change since the first of them.
  struct Series {
    int count = 0;
    double start_s = 0;
    double time_sum = 0;
    double time_squares = 0;
    Eigen::ArrayXf first;
    Eigen::ArrayXf last;
    Eigen::ArrayXf sum;
    Eigen::ArrayXf squares;
    Eigen::ArrayXf by_time;

    void add(const Eigen::ArrayXf& values, double time_s);
    [[nodiscard]] std::optional<double> tsnr() const;
  };

  Points points_;
  Eigen::ArrayXf values_;
  Series series_;
  TrendCorrelation with_motion_;
  TrendCorrelation with_global_;
};

}  // namespace boldloop
