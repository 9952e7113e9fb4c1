#include "signal/spike_check.hpp"

namespace boldloop {
namespace {

/// In RMS over the projections that have a limit.
bool is_beyond(const Eigen::ArrayXd& change, const Eigen::ArrayXd& limits) {
  return limits.size() > 0 && (limits > 0).select(change / limits, 0).square().mean() > 1;
}

}  // namespace

SpikeCheck::Jump SpikeCheck::check(const Eigen::ArrayXd& projections) {
  // The spread includes the difference between the classes, so no brain state comes near this.
  constexpr double kSpikeSpreads = 6;
  constexpr int kLongestSpike = 2;
  if (!std::isfinite(projections.sum())) return Jump::spike;
  if (spreads_.size() == 0 && spike_sd_ == 0) return Jump::none;
  if (last_.size() > 0) {
    const Eigen::ArrayXd change = projections - last_;
    if (is_beyond(change, kSpikeSpreads * spreads_) || is_unusual(change))
      return ++spikes_in_a_row_ > kLongestSpike ? Jump::step : Jump::spike;
  }
  last_ = projections;
  spikes_in_a_row_ = 0;
  return Jump::none;
}

bool SpikeCheck::is_unusual(const Eigen::ArrayXd& change) {
  constexpr int kFewestChanges = 8;
  if (spike_sd_ == 0) return false;
  // What lasts for a second volume is the participant's doing.
  if (spikes_in_a_row_ == 0 && changes_ >= kFewestChanges &&
      is_beyond(change, spike_sd_ * mean_square_change_.sqrt()))
    return true;
  if (changes_ == 0) mean_square_change_.setZero(change.size());
  mean_square_change_ += (change.square() - mean_square_change_) / ++changes_;
  return false;
}

}  // namespace boldloop
