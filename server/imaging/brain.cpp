#include "imaging/brain.hpp"

#include "imaging/masks.hpp"
#include "imaging/sampling.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

/// With a head array the surface can be three times as bright as the brainstem, which one threshold
/// would lose. So the shading of what is found so far is divided out.
Image shaded_brain_mask(const Image& scan) {
  constexpr double kShadingSigmaMm = 15;
  const Grid coarse = scan.grid.coarsened(6);
  const Image small = resample(scan, coarse).image;
  Image mask = indicator(scan.grid, brain_mask(scan));
  for (int round = 0; round < 2; ++round) {
    Image even =
        resample(weighted_blur(small, resample(mask, coarse).image, kShadingSigmaMm), scan.grid)
            .image;
    const float floor = std::max(even.array().maxCoeff() / 5, 1e-20F);
    even.array() = scan.array() / even.array().max(floor);
    mask = indicator(scan.grid, brain_mask(even));
  }
  return mask;
}

}  // namespace

Brain Brain::of(const Image& scan) {
  constexpr double kLargestBrainL = 2.3;
  constexpr float kLeastShareWithBackground = 0.6F;
  Brain brain{.image = non_negative(scan), .mask = Image(scan.grid), .known = Image(scan.grid, 1)};
  auto values = brain.image.array();
  brain.mask.array() = (values > 0).cast<float>();
  // Among noise, exact zeros were never acquired. Without noise, they are the background.
  const bool has_background = brain.mask.array().mean() > kLeastShareWithBackground;
  if (has_background) {
    brain.known.array() = (Blur::binomial()(brain.mask).array() > 0.7F).cast<float>();
  }
  if (has_background || brain.litres() > kLargestBrainL) {
    brain.mask = shaded_brain_mask(brain.image);
  }
  values *= brain.mask.array();
  return brain;
}

void Brain::leave_out(const VoxelList& voxels) {
  const Image region = indicator(image.grid, voxels);
  const Image near = Blur::gaussian(image.grid, 3, Blur::Edge::repeat)(region);
  known.array() *= (near.array().max(region.array()) < 0.15F).cast<float>();
  mask.array() = mask.array().max(region.array());
}

Brain Brain::moved(const Affine& transform) const {
  Brain result = *this;
  for (Image* part : {&result.image, &result.mask, &result.known}) {
    part->grid.index_to_world = transform * image.grid.index_to_world;
  }
  return result;
}

double Brain::litres() const {
  return mask.array().sum() * std::abs(mask.grid.index_to_world.linear().determinant()) / 1e6;
}

}  // namespace boldloop
