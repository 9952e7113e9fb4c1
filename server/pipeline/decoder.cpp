#include "pipeline/decoder.hpp"

#include <fmt/core.h>

#include "models/calibration.hpp"

namespace boldloop {

void Decoder::adopt(Alignment& alignment, const Placement& placement) {
  baseline_.restart();
  refusal_.reset();
  alignment.retained_weight = projector_.carry_to(placement);
  if (alignment.retained_weight >= kLeastRetainedWeight) return;
  refusal_ = {.cause = Refusal::Cause::field_of_view,
              .reason = fmt::format("the field of view holds only {:.0f}% of the model's weight, "
                                    "where {:.0f}% is needed. Place the slices as in training.",
                                    100 * alignment.retained_weight, 100 * kLeastRetainedWeight)};
  alignment.refusal = refusal_;
}

Measurement Decoder::decode(const Tracking& tracking) {
  Measurement result{.status = tracking.status,
                     .motion = tracking.motion,
                     .framewise_displacement_mm = tracking.framewise_displacement_mm,
                     .refusal = tracking.refusal,
                     .alignment = tracking.alignment};
  if (!tracking.motion || tracking.refusal) return result;
  if (result.alignment) adopt(*result.alignment, tracking.placements.back());
  if (refusal_) {
    result.status = Status::refused;
    result.refusal = refusal_;
    return result;
  }

  Eigen::ArrayXd projections;
  for (const Placement& placement : tracking.placements) {
    projections = projector_.project(placement);
    if (!projections.allFinite())
      return {.status = Status::bad_volume, .alignment = result.alignment};
    baseline_.remove_from(projections, placement.time_s);
  }
  if (result.status != Status::ok) return result;
  result.decisions = model_->head.decide(projections);
  result.decisions.maxCoeff(&result.label);
  result.probabilities = to_probabilities(result.decisions, model_->head.sharpness);
  return result;
}

}  // namespace boldloop
