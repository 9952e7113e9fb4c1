#include "signal/projector.hpp"

#include <fmt/core.h>

#include "imaging/kernels.hpp"

namespace boldloop {
namespace {

Projector::Share share_of(const Eigen::ArrayXf& part, const Eigen::ArrayXf& whole) {
  return {.least = (whole > 0).select(part / whole, 1).minCoeff(),
          .pooled = whole.sum() > 0 ? part.sum() / whole.sum() : 1};
}

}  // namespace

Projector::Projector(const ModelSpace& space, const Maps& maps)
    : Projector(space, maps, weighted_columns(maps)) {}

Projector::Projector(const ModelSpace& space, const Maps& maps, const Indices& used)
    : points_(space.reference, pick(space.mask, used)), weights_(pick_columns(maps, used)) {
  if (weights_.nonZeros() * 10 > weights_.size()) dense_weights_ = weights_;
}

Projector::Retained Projector::carry_to(const Placement& placement) {
  points_.carry_to(placement);
  const auto weight_of = [&](const Eigen::ArrayXf& points) -> Eigen::ArrayXf {
    return weights_.cwiseAbs() * points.matrix();
  };
  const Eigen::ArrayXf spared = weight_of(points_.spared());
  return {.spared = share_of(spared, weight_of(Eigen::ArrayXf::Ones(weights_.cols()))),
          .shown = share_of(weight_of(points_.shown()), spared)};
}

void Projector::weigh(const Placement& placement, bool by_map, Alignment& alignment) {
  constexpr double kLeastRetainedWeight = 0.75;
  // Enough for a whole hemisphere of a bilateral pattern, and a little more.
  constexpr double kMostLesionWeight = 0.6;
  const Retained retained = carry_to(placement);
  const auto share = by_map ? &Share::least : &Share::pooled;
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

Eigen::ArrayXd Projector::project(const Placement& placement) {
  const Eigen::ArrayXf& samples = points_.sample(placement);
  if (dense_weights_.size() == 0) return (weights_ * samples.matrix()).cast<double>();
  Eigen::ArrayXd projections(weights_.rows());
  for (Eigen::Index map = 0; map < projections.size(); ++map) {
    projections[map] = kernels::dot(span_of(samples), dense_weights_.row(map).data());
  }
  return projections;
}

}  // namespace boldloop
