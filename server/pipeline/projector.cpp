#include "pipeline/projector.hpp"

#include "imaging/kernels.hpp"

namespace boldloop {
namespace {

Indices weighted_columns(const Matrix& maps) {
  Indices used;
  for (int i = 0; i < maps.cols(); ++i) {
    if ((maps.col(i).array() != 0).any()) used.push_back(i);
  }
  return used;
}

}  // namespace

Projector::Projector(const ModelSpace& space, const Matrix& maps)
    : Projector(space, maps, weighted_columns(maps)) {}

Projector::Projector(const ModelSpace& space, const Matrix& maps, const Indices& used)
    : points_(space.reference, pick(space.mask, used)), weights_(maps(Eigen::all, used)) {}

double Projector::carry_to(const Placement& placement) {
  points_.carry_to(placement);
  double retained = 1;
  for (const auto& map : weights_.rowwise()) {
    const auto sizes = map.transpose().array().abs();
    if (const double whole = sizes.sum(); whole > 0) {
      retained = std::min(retained, (sizes * points_.shown()).sum() / whole);
    }
  }
  return retained;
}

Eigen::ArrayXd Projector::project(const Placement& placement) {
  const Eigen::ArrayXf& samples = points_.sample(placement);
  Eigen::ArrayXd projections(weights_.rows());
  for (Eigen::Index map = 0; map < projections.size(); ++map) {
    projections[map] = kernels::dot(span_of(samples), weights_.row(map).data());
  }
  return projections;
}

}  // namespace boldloop
