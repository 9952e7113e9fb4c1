#pragma once

#include "pipeline/decoder.hpp"
#include "pipeline/feedback/run_plan.hpp"
#include "pipeline/feedback/space_follower.hpp"

namespace boldloop {

/// Reads one model's or region's maps in the volumes of one run.
class Probe {
 public:
  enum class Jump : std::uint8_t { none, spike, step };

  /// `source` must outlive it.
  Probe(const Source& source, std::shared_ptr<SpaceFollower> follower, double spike_sd);

  /// Carries the maps to the head, after the tracker's `ruling`.
  Alignment adopt(const Alignment& ruling, const Placement& placement);
  /// Of the last `adopt`.
  [[nodiscard]] const std::optional<Refusal>& refusal() const { return refusal_; }

  /// A model's projections at its own gain, or a region's mean intensity as scanned.
  Eigen::ArrayXd project(const Placement& placement);
  /// Judges projections against the last that passed. The baseline is no guide, since a participant
  /// may rightly leave it far behind.
  Jump check(const Eigen::ArrayXd& projections);

 private:
  [[nodiscard]] Placement carry(Placement placement) const;
  [[nodiscard]] std::optional<Refusal> check_signal(const Placement& placement);

  const Source* source_;
  std::shared_ptr<SpaceFollower> follower_;
  double spike_sd_;
  Projector projector_;
  Alignment alignment_;
  double retained_weight_ = 1;
  std::optional<Refusal> refusal_;

  Eigen::ArrayXd last_;
  /// The mean square of the steps between volumes that passed.
  Eigen::ArrayXd usual_step_;
  int steps_ = 0;
  int spikes_in_a_row_ = 0;
};

}  // namespace boldloop
