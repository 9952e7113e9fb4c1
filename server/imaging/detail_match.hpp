#pragma once

#include "imaging/registration.hpp"

namespace boldloop {

/// Compares the anatomical detail of two EPI volumes, and refines a pose that is within some
/// millimetres. Both are filtered on one grid and over the region that both show, so that neither
/// coil shading nor the edge of a field of view pulls on the result.
class DetailMatch {
 public:
  DetailMatch(const Image& fixed, const Image& moving);

  [[nodiscard]] Registration refine(Rigid fixed_to_moving) const;

 private:
  struct Overlay;

  [[nodiscard]] Overlay overlay(const Rigid& fixed_to_moving, double sigma_mm) const;
  /// Improves the pose by one step, and returns that step's length in millimetres.
  double step(Rigid& fixed_to_moving, double sigma_mm) const;
  [[nodiscard]] Registration judge(const Rigid& fixed_to_moving) const;

  Image fixed_;
  Image fixed_acquired_;
  Image moving_;
  Image moving_acquired_;
  /// The brain without its rim, whose edge looks alike in everybody; and the brain with a margin.
  VoxelList interior_;
  VoxelList surroundings_;
};

}  // namespace boldloop
