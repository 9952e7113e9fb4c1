#include "signal/model.hpp"

#include "imaging/spatial_operator.hpp"

namespace boldloop {

Maps Decoder::effective_maps(const ModelSpace& space) const {
  SpatialOperator smoothing(space.reference.grid, space.mask, smoothing_fwhm_mm);
  Maps result(maps.rows(), std::ssize(space.mask));
  Eigen::ArrayXf weights(result.cols());
  for (Eigen::Index map = 0; map < maps.rows(); ++map) {
    weights.setZero();
    for (Maps::InnerIterator entry(maps, map); entry; ++entry) {
      weights[selected[entry.col()]] = entry.value() / voxel_scales[entry.col()];
    }
    if (smoothing_fwhm_mm > 0) smoothing.adjoint(span_of(weights));
    result.startVec(map);
    for (Eigen::Index voxel = 0; voxel < weights.size(); ++voxel) {
      if (weights[voxel] != 0) result.insertBack(map, voxel) = weights[voxel];
    }
  }
  result.finalize();
  return result;
}

}  // namespace boldloop
