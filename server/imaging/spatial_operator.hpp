#pragma once

#include <span>

#include "imaging/image.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {

/// Smoothing inside a mask, on values that are listed in the mask's order. Training applies it to
/// every volume; serving applies its adjoint to the weights once, which gives the same projections:
/// w . apply(x) == adjoint(w) . x. Nothing outside the mask reaches a decision.
class SpatialOperator {
 public:
  SpatialOperator(const Grid& grid, const VoxelList& mask, double fwhm_mm);

  void apply(std::span<float> values);
  /// A symmetric, zero-padded blur between two equal masks is its own transpose.
  void adjoint(std::span<float> weights) { apply(weights); }

 private:
  /// The mask's bounding box, which is all that needs blurring, and the mask within it.
  Image box_;
  VoxelList mask_in_box_;
  Image blurred_;
  Blur blur_;
};

}  // namespace boldloop
