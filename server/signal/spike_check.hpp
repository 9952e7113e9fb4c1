#pragma once

#include <cstdint>
#include <utility>

#include <Eigen/Core>

namespace boldloop {

/// The one spike rule. It compares a source's projections with the last that passed. The baseline
/// is no guide, since a participant may rightly leave it far behind.
class SpikeCheck {
 public:
  /// A spike costs its volume. A step is a spike that lasts, and needs a new baseline.
  enum class Jump : std::uint8_t { none, spike, step };

  /// `spreads` are those of the source in training, or empty. `spike_sd` is 0, or else a further
  /// limit in standard deviations of this run's own changes between volumes.
  SpikeCheck(Eigen::ArrayXd spreads, double spike_sd)
      : spreads_(std::move(spreads)), spike_sd_(spike_sd) {}

  Jump check(const Eigen::ArrayXd& projections);
  /// The next volume is compared with none.
  void restart() { last_.resize(0); }

 private:
  /// Also learns the usual size of a change from those that pass.
  bool is_unusual(const Eigen::ArrayXd& change);

  Eigen::ArrayXd spreads_;
  double spike_sd_;
  Eigen::ArrayXd last_;
  Eigen::ArrayXd mean_square_change_;
  int changes_ = 0;
  int spikes_in_a_row_ = 0;
};

}  // namespace boldloop
