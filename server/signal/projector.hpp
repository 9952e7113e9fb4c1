#pragma once

#include "signal/model.hpp"
#include "signal/model_points.hpp"
#include "signal/status.hpp"

namespace boldloop {

/// Multiplies volumes by a model's maps on their own grid. The maps are held as weighted points,
/// and a volume is interpolated at those alone. That equals scattering each weight onto its eight
/// native neighbours, which is the exact adjoint of resampling the volume into the model's space.
class Projector {
 public:
  /// Shares of absolute weight: in the map that keeps least, and in all together.
  struct Share {
    double least = 1;
    double pooled = 1;
  };
  struct Retained {
    /// Outside any lesion.
    Share spared;
    /// Of that, in view.
    Share shown;
  };

  /// `maps` has a column for each voxel of the mask.
  Projector(const ModelSpace& space, const Maps& maps);

  /// Leaves out, until the next call, the points that this volume does not show.
  Retained carry_to(const Placement& placement);
  /// The same, but it fills in the weight that is lost, and a refusal if that is too much. With
  /// `by_map` the map that keeps least decides, and otherwise all together.
  void weigh(const Placement& placement, bool by_map, Alignment& alignment);
  Eigen::ArrayXd project(const Placement& placement);

 private:
  Projector(const ModelSpace& space, const Maps& maps, const Indices& used);

  ModelPoints points_;
  Maps weights_;
  /// The same, if they are dense enough for that to be faster.
  Matrix dense_weights_;
};

}  // namespace boldloop
