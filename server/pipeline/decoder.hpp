#pragma once

#include <memory>
#include <optional>

#include "models/chain.hpp"
#include "pipeline/baseline.hpp"
#include "pipeline/projector.hpp"

namespace boldloop {

/// What one volume yields.
struct Measurement {
  Status status = Status::missing;
  /// Set only if the status is ok.
  int label = kNoLabel;
  Eigen::VectorXd decisions;
  Eigen::VectorXd probabilities;
  /// In regression, in place of those three.
  std::optional<double> value;
  std::optional<HeadMotion> motion;
  std::optional<double> framewise_displacement_mm;
  std::optional<Refusal> refusal;
  /// The ruling made at this volume, if any.
  std::optional<Alignment> alignment;
};

/// Project, remove the baseline, decide. It must see every result of one HeadTracker, in order.
class Decoder {
 public:
  /// A scan that shows less of the model's weight is refused.
  static constexpr double kLeastRetainedWeight = 0.75;
  /// Enough for a whole hemisphere of a bilateral pattern, and a little more.
  static constexpr double kMostLesionWeight = 0.6;

  explicit Decoder(std::shared_ptr<const Model> model)
      : model_(std::move(model)),
        projector_(*model_->space, model_->effective_maps()),
        baseline_(model_->drift_time_constant_s),
        filter_(model_->persistence_s) {}

  Measurement decode(const Tracking& tracking);
  /// Carries the maps to a volume, and fills in the weight that is lost there, and any refusal.
  void weigh(Alignment& alignment, const Placement& placement);

 private:
  void adopt(Alignment& alignment, const Placement& placement);
  /// Nothing for a spike.
  std::optional<Eigen::ArrayXd> drift_free(const Placement& placement);

  std::shared_ptr<const Model> model_;
  Projector projector_;
  Baseline<double> baseline_;
  ForwardFilter filter_;
  double last_decision_s_ = 0;
  std::optional<Refusal> refusal_;
  int spikes_in_a_row_ = 0;
  double withheld_until_s_ = 0;
};

}  // namespace boldloop
