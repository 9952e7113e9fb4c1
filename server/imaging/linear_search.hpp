#pragma once

#include <cstdint>

#include "imaging/sampling.hpp"

/// ITK's searches for a linear transform, on one thread and without randomness. All transforms lead
/// from the fixed world to the moving one. Each returns its start if the images do not overlap.
namespace boldloop {

/// What a registration may change. The numbers are those of the model file.
enum class Freedom : std::uint8_t { nonlinear, affine, rigid };

/// Climbs the correlation of two small, blurred images.
Rigid search_rigid(const Image& fixed, const Image& moving, const Rigid& start);

struct LinearSearch {
  Affine start = Affine::Identity();
  bool rigid = false;
  double first_step_mm = 3;
  double last_step_mm = 0.2;
};

/// Climbs the correlation at `points` of the fixed world.
Affine search_linear(const Image& fixed, const Points& points, const Image& moving,
                     const LinearSearch& search);

}  // namespace boldloop
