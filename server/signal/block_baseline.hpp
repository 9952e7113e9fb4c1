#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include "imaging/motion.hpp"
#include "signal/block_times.hpp"

namespace boldloop {

/// What a baseline must know about its run.
struct RunTiming {
  /// Markers may add to it during the run.
  BlockTimes times;
  double repetition_time_s = 0;
  /// The rest that a baseline needs before it gives values.
  double least_rest_s = 0;
};

/// The baseline of runs with a schedule: a Kalman filter for
///
///     value = level + weights * the head's position
///             + the sum over blocks of (its own amplitude * its response) + noise
///
/// where the level follows a slope, and both wander. The first line is the baseline. Every block
/// has an amplitude of its own, so success in one block neither enters the level nor shows in a
/// later block. The gains depend on times and positions alone, which makes the filter linear in the
/// values.
template <typename Scalar>
class BlockBaseline {
 public:
  using Values = Eigen::ArrayX<Scalar>;

  /// `timing` must outlive it. The shorter `memory_s` is, the faster level and slope may wander.
  BlockBaseline(const RunTiming& timing, double memory_s) : timing_(&timing), memory_s_(memory_s) {}

  void restart() { last_time_s_.reset(); }

  /// As Baseline::remove_from.
  bool remove_from(Values& values, double time_s, const HeadMotion& head);

 private:
  /// The blocks, from `first` up to `end`, that one amplitude stands for.
  struct Blocks {
    std::size_t first = 0;
    std::size_t end = 0;
  };

  void begin(const Values& values, double time_s);
  void advance(double step_s);
  void drop_past_blocks(double time_s);
  /// Returns whether there were any.
  bool add_begun_blocks(double time_s);
  /// `regressors` are those of the baseline, with room for the blocks'.
  void learn(const Values& above_baseline, Eigen::VectorXd regressors, double time_s);

  const RunTiming* timing_;
  double memory_s_;
  std::optional<double> last_time_s_;
  Eigen::Vector<double, 6> first_position_;
  double rest_s_ = 0;
  bool has_seen_block_ = false;
  bool is_known_ = false;
  std::size_t next_block_ = 0;
  std::deque<Blocks> amplitudes_;
  /// The estimates of level, slope, weights and amplitudes, and the covariance of their errors.
  std::vector<Values> states_;
  Eigen::MatrixXd covariance_;
  Values surprise_;
};

}  // namespace boldloop
