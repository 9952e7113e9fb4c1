#include "pipeline/projector.hpp"

#include "imaging/kernels.hpp"

namespace boldloop {
namespace {

Indices weighted_columns(const Maps& maps) {
  const Eigen::RowVectorXf sizes = Eigen::RowVectorXf::Ones(maps.rows()) * maps.cwiseAbs();
  Indices used;
  for (int i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > 0) used.push_back(i);
  }
  return used;
}

}  // namespace

Projector::Projector(const ModelSpace& space, const Maps& maps)
    : Projector(space, maps, weighted_columns(maps)) {}

Projector::Projector(const ModelSpace& space, const Maps& maps, const Indices& used)
    : points_(space.reference, pick(space.mask, used)) {
  Maps selection(std::ssize(used), maps.cols());
  selection.reserve(Eigen::VectorXi::Ones(std::ssize(used)));
  for (int i = 0; i < std::ssize(used); ++i) selection.insert(i, used[i]) = 1;
  weights_ = maps * selection.transpose();
  if (weights_.nonZeros() * 10 > weights_.size()) dense_weights_ = weights_;
}

Projector::Retained Projector::carry_to(const Placement& placement) {
  points_.carry_to(placement);
  const Eigen::ArrayXf shown = weights_.cwiseAbs() * points_.shown().matrix();
  const Eigen::ArrayXf whole = weights_.cwiseAbs() * Eigen::VectorXf::Ones(weights_.cols());
  return {.least = (whole > 0).select(shown / whole, 1).minCoeff(),
          .pooled = whole.sum() > 0 ? shown.sum() / whole.sum() : 1};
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
