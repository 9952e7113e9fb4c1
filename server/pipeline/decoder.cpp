#include "pipeline/decoder.hpp"

#include <utility>

#include <fmt/core.h>

#include "models/calibration.hpp"

namespace boldloop {

void Decoder::adopt(Alignment& alignment, const Placement& placement) {
  baseline_.restart();
  spikes_in_a_row_ = 0;
  withheld_until_s_ = 0;
  decider_.restart();
  weigh(*model_, projector_, placement, alignment);
  refusal_ = alignment.refusal;
}

void weigh(const Model& model, Projector& projector, const Placement& placement,
           Alignment& alignment) {
  constexpr double kLeastRetainedWeight = 0.75;
  // Enough for a whole hemisphere of a bilateral pattern, and a little more.
  constexpr double kMostLesionWeight = 0.6;
  const Projector::Retained retained = projector.carry_to(placement);
  const auto share = model.has_named_maps() ? &Projector::Share::least : &Projector::Share::pooled;
  alignment.retained_weight = retained.shown.*share;
  alignment.lesion_weight = 1 - retained.spared.*share;
  if (alignment.lesion_weight > kMostLesionWeight) {
    alignment.refusal = {
        .cause = Refusal::Cause::lesion,
        .reason = fmt::format(
            "the lesion takes {:.0f}% of the model's weight, where at most {:.0f}% may be lost. "
            "Check the lesion mask and the affected side, or use another model.",
            100 * alignment.lesion_weight, 100 * kMostLesionWeight)};
  } else if (alignment.retained_weight < kLeastRetainedWeight) {
    alignment.refusal = {
        .cause = Refusal::Cause::field_of_view,
        .reason = fmt::format("the field of view holds only {:.0f}% of the model's weight, "
                              "where {:.0f}% is needed. Place the slices as in training.",
                              100 * alignment.retained_weight, 100 * kLeastRetainedWeight)};
  }
}

std::optional<Eigen::ArrayXd> Decoder::drift_free(const Placement& placement) {
  Eigen::ArrayXd projections = projector_.project(placement);
  if (baseline_.is_beyond(projections, Decider::kSpikeSpreads * model_->map_spreads)) {
    if (++spikes_in_a_row_ > Decider::kLongestSpike) {
      baseline_.restart();
      withheld_until_s_ = placement.time_s + HeadTracker::kRecoveryS;
    }
    return std::nullopt;
  }
  spikes_in_a_row_ = 0;
  baseline_.remove_from(projections, placement.time_s);
  return projections;
}

Measurement Measurement::of(const Tracking& tracking) {
  return {.status = tracking.status,
          .motion = tracking.motion,
          .framewise_displacement_mm = tracking.framewise_displacement_mm,
          .refusal = tracking.refusal,
          .alignment = tracking.alignment,
          .reference_to_volume =
              tracking.latest ? std::optional(tracking.latest->reference_to_volume) : std::nullopt};
}

Measurement Decoder::decode(const Tracking& tracking) {
  Measurement result = Measurement::of(tracking);
  if (!tracking.motion || tracking.refusal) return result;
  if (result.alignment) adopt(*result.alignment, tracking.placements.back());
  if (refusal_) {
    result.status = Status::refused;
    result.refusal = refusal_;
    return result;
  }

  std::optional<Eigen::ArrayXd> projections;
  for (const Placement& placement : tracking.placements) projections = drift_free(placement);
  if (result.status != Status::ok) return result;
  if (!projections || tracking.placements.back().time_s < withheld_until_s_) {
    result.status = projections ? Status::recovering : Status::bad_volume;
    return result;
  }
  decider_.decide(*projections, tracking.placements.back().time_s, result);
  return result;
}

void Decider::decide(const Eigen::ArrayXd& projections, double time_s, Measurement& result) {
  const Eigen::VectorXd evidence = model_->head.decide(projections);
  if (model_->classes.empty()) {
    result.value = evidence[0];
    return;
  }
  result.decisions = filter_.next(evidence, time_s - std::exchange(last_decision_s_, time_s));
  result.decisions.maxCoeff(&result.label);
  result.probabilities = to_probabilities(result.decisions, model_->sharpness);
}

}  // namespace boldloop
