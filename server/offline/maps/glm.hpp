#pragma once

#include "offline/maps/map_data.hpp"

namespace boldloop {

/// A value for each voxel of the mask; 0 where the signal never changes.
struct GlmMaps {
  Eigen::ArrayXf t;
  Eigen::ArrayXf z;
  int degrees_of_freedom = 0;
};

/// Generalised least squares with AR(1) noise. Its coefficient is estimated for each voxel, pooled
/// with the neighbours', and corrected for the bias that the design gives it (Worsley et al. 2002).
/// With `plain_noise` it is neither, as in nilearn. Runs are scaled to percent signal change,
/// fitted one by one, and combined as fixed effects.
GlmMaps fit_glm(const MapData& data, bool plain_noise);

/// The z with the same tail as a t of so many degrees of freedom.
Eigen::ArrayXf t_to_z(const Eigen::ArrayXf& t, int degrees_of_freedom);

}  // namespace boldloop
