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
  /// Where the session's reference lies in it, if known.
  std::optional<Rigid> reference_to_volume;

  /// All but the values.
  static Measurement of(const Tracking& tracking);
};

/// Carries a model's maps to a volume, and fills in the weight that is lost there, and any refusal.
void weigh(const Model& model, Projector& projector, const Placement& placement,
           Alignment& alignment);

/// From drift-free projections to a label or a value.
class Decider {
 public:
  /// The spread includes the difference between the classes, so no brain state comes near this.
  static constexpr double kSpikeSpreads = 6;
  /// Anything longer is a step, which needs a new baseline.
  static constexpr int kLongestSpike = 2;

  explicit Decider(const Model& model) : model_(&model), filter_(model.persistence_s) {}

  void restart() { last_decision_s_ = -HUGE_VAL; }
  void decide(const Eigen::ArrayXd& projections, double time_s, Measurement& result);

 private:
  const Model* model_;
  ForwardFilter filter_;
  double last_decision_s_ = -HUGE_VAL;
};

/// Project, remove the baseline, decide. It must see every result of one HeadTracker, in order.
class Decoder {
 public:
  explicit Decoder(std::shared_ptr<const Model> model)
      : model_(std::move(model)),
        projector_(*model_->space, model_->effective_maps()),
        baseline_(model_->drift_time_constant_s),
        decider_(*model_) {}

  Measurement decode(const Tracking& tracking);

 private:
  void adopt(Alignment& alignment, const Placement& placement);
  /// Nothing for a spike.
  std::optional<Eigen::ArrayXd> drift_free(const Placement& placement);

  std::shared_ptr<const Model> model_;
  Projector projector_;
  Baseline<double> baseline_;
  Decider decider_;
  std::optional<Refusal> refusal_;
  int spikes_in_a_row_ = 0;
  double withheld_until_s_ = 0;
};

}  // namespace boldloop
