#pragma once

#include "imaging/image.hpp"

namespace boldloop {

/// Two scans of one head reach this similarity; scans of two people stay well below it.
inline constexpr double kSameHeadSimilarity = 0.72;

struct Registration {
  Rigid fixed_to_moving = Rigid::Identity();
  /// The correlation of anatomical detail (2 to 6 mm) in the brain that both images show.
  double similarity = 0;
  /// The share of the fixed brain that the moving image shows.
  double overlap = 0;
  /// The moving image's intensity divided by the fixed one's.
  double gain = 1;
};

/// Registers two EPI volumes that may differ in pose, grid, coverage, gain and coil shading. ITK
/// finds the pose on coarse images; robust Gauss-Newton steps on the detail then refine it.
/// Always returns its best try, so check the similarity.
Registration register_rigid(const Image& fixed, const Image& moving);

}  // namespace boldloop
