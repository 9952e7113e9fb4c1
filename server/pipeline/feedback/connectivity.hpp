#pragma once

#include <deque>

#include "pipeline/feedback/run_plan.hpp"

namespace boldloop {

/// The correlation of two regions over a sliding window, less its mean over windows of pure rest.
class Connectivity {
 public:
  Connectivity(const Signal& signal, double repetition_time_s);

  /// The volumes that a window spans.
  static int length(double window_s, double repetition_time_s);

  /// Nothing until a window has passed and a baseline exists, or if a third of the window is lost.
  std::optional<double> next(double time_s, double first, double second, bool is_rest);

  /// After a jump in the signals, which leaves their correlation in rest as it was.
  void restart_window() {
    window_.clear();
    first_s_.reset();
  }

 private:
  struct Sample {
    double time_s = 0;
    double first = 0;
    double second = 0;
    bool is_rest = false;
  };

  bool absolute_;
  int length_;
  /// From a window's first volume to its last, and half a TR.
  double span_s_;
  double repetition_time_s_;
  std::optional<double> first_s_;
  std::deque<Sample> window_;
  double rest_sum_ = 0;
  int rest_count_ = 0;
};

}  // namespace boldloop
