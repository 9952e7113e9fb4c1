#include "signal/model_space.hpp"

#include <algorithm>

#include "imaging/masks.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {

Brain ModelSpace::brain() const {
  if (!group) return Brain::of(reference);
  Brain result{.image = reference, .mask = reference, .known = Image(reference.grid, 1)};
  result.mask.array() = (reference.array() > 0).cast<float>();
  result.known.array()(group->unseen) = 0;
  // A hole that everybody's lesion leaves is no part of the outline.
  const Image around = weighted_blur(result.mask, result.known, 10);
  result.mask.array()(group->unseen) = (around.array()(group->unseen) > 0.5F).cast<float>();
  return result;
}

int ModelSpace::side_of(const VoxelList& voxels) const {
  constexpr double kMidlineMm = 10;
  if (voxels.empty()) return 0;
  const double middle =
      Points(reference.grid, voxels_above(brain().mask, 0.5F)).bounds().center().x();
  const double offset = Points(reference.grid, voxels).matrix().col(0).mean() - middle;
  if (std::abs(offset) < kMidlineMm) return 0;
  return offset < 0 ? -1 : 1;
}

void ModelSpace::add_acquisition(const Acquisition& acquisition) {
  if (std::ranges::count(acquisitions, acquisition.description(), &Acquisition::description) == 0) {
    acquisitions.push_back(acquisition);
  }
}

}  // namespace boldloop
