#include "pipeline/model_points.hpp"

#include "imaging/masks.hpp"

namespace boldloop {

ModelPoints::ModelPoints(const Image& reference, const VoxelList& voxels)
    : points_(reference.grid, voxels),
      own_cover_(acquired_region(reference).array()(voxels)),
      shown_(Eigen::ArrayXf::Ones(std::ssize(voxels))),
      samples_(std::ssize(voxels)) {}

void ModelPoints::carry_to(const Placement& placement) {
  // The edge of a zero-filled region stays put while the head moves, so points beside it would
  // read motion. Those that lay at such an edge in training too are what the model learned from.
  points_.sample(acquired_region(*placement.image), placement.model_to_volume, span_of(samples_),
                 span_of(shown_));
  shown_ = (shown_ > 0 && samples_ > own_cover_ - 0.5F).cast<float>();
}

const Eigen::ArrayXf& ModelPoints::sample(const Placement& placement) {
  points_.sample(*placement.image, placement.model_to_volume, span_of(samples_));
  samples_ *= shown_ * static_cast<float>(1 / placement.gain);
  return samples_;
}

}  // namespace boldloop
