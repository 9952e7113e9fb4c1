#include "pipeline/model.hpp"

#include "imaging/spatial_operator.hpp"

namespace boldloop {

Matrix Model::effective_maps() const {
  SpatialOperator smoothing(space->reference.grid, space->mask, smoothing_fwhm_mm);
  Matrix result = Matrix::Zero(maps.rows(), std::ssize(space->mask));
  for (Eigen::Index map = 0; map < maps.rows(); ++map) {
    result.row(map)(selected) = maps.row(map).array() / voxel_scales.transpose();
    smoothing.adjoint(span_of(result.row(map)));
  }
  return result;
}

}  // namespace boldloop
