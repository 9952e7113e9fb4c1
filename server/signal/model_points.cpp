#include "signal/model_points.hpp"

#include "imaging/masks.hpp"

namespace boldloop {

ModelPoints::ModelPoints(const Image& reference, const VoxelList& voxels)
    : grid_(reference.grid),
      voxels_(voxels),
      points_(grid_, voxels),
      own_cover_(acquired_region(reference).array()(voxels)),
      spared_(Eigen::ArrayXf::Ones(std::ssize(voxels))),
      shown_(spared_),
      samples_(std::ssize(voxels)) {}

void ModelPoints::carry_to(const Placement& placement) {
  if (placement.adaptation && placement.adaptation != adaptation_) {
    adaptation_ = placement.adaptation;
    points_ = adaptation_->warp(Points(grid_, voxels_));
    spared_ = 1 - indicator(grid_, adaptation_->lesion).array()(voxels_);
  }
  // The edge of a zero-filled region stays put while the head moves, so points beside it would
  // read motion. Those that lay at such an edge in training too are what the model learned from.
  points_.sample(acquired_region(*placement.image), placement.model_to_volume, span_of(samples_),
                 span_of(shown_));
  shown_ = spared_ * (shown_ > 0 && samples_ > own_cover_ - 0.5F).cast<float>();
}

const Eigen::ArrayXf& ModelPoints::sample(const Placement& placement) {
  points_.sample(*placement.image, placement.model_to_volume, span_of(samples_));
  samples_ *= shown_ * static_cast<float>(1 / placement.gain);
  return samples_;
}

}  // namespace boldloop
