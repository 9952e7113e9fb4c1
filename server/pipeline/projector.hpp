#pragma once

#include "pipeline/model_points.hpp"

namespace boldloop {

/// Multiplies volumes by a model's maps on their own grid. The maps are held as weighted points,
/// and a volume is interpolated at those alone. That equals scattering each weight onto its eight
/// native neighbours, which is the exact adjoint of resampling the volume into the model's space.
class Projector {
 public:
  /// `maps` has a row for each map and a column for each voxel of the mask.
  Projector(const ModelSpace& space, const Matrix& maps);

  /// Leaves out, until the next call, the points that this volume does not show. Returns the share
  /// of absolute weight that remains, in the map that loses most.
  double carry_to(const Placement& placement);
  Eigen::ArrayXd project(const Placement& placement);

 private:
  Projector(const ModelSpace& space, const Matrix& maps, const Indices& used);

  ModelPoints points_;
  Matrix weights_;
};

}  // namespace boldloop
