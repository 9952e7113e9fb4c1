#pragma once

#include "imaging/sampling.hpp"
#include "signal/model_space.hpp"

namespace boldloop {

/// A volume, and where a source's space lies in it.
struct Placement {
  std::shared_ptr<const Image> image;
  /// For a template's space: its warp comes before `model_to_volume`.
  std::shared_ptr<const Adaptation> adaptation;
  Rigid model_to_volume = Rigid::Identity();
  /// The volume's intensity divided by the space's. Dividing by it keeps global changes, which
  /// are larger than any class's signal, out of decisions.
  double gain = 1;
};

/// Voxels of a model's space, at which training and serving read each volume.
class ModelPoints {
 public:
  ModelPoints(const Image& reference, const VoxelList& voxels);

  /// Warps the points into this head if need be. Leaves out, until the next call, those that lie
  /// in a lesion or that this volume does not show.
  void carry_to(const Placement& placement);
  /// 1 for each point that is read, 0 for the others.
  [[nodiscard]] const Eigen::ArrayXf& shown() const { return shown_; }
  /// 0 for each point in a lesion, 1 for the others.
  [[nodiscard]] const Eigen::ArrayXf& spared() const { return spared_; }
  /// Intensities at the model's gain, and 0 where not shown. Valid until the next call.
  const Eigen::ArrayXf& sample(const Placement& placement);

 private:
  Grid grid_;
  VoxelList voxels_;
  std::shared_ptr<const Adaptation> adaptation_;
  Points points_;
  /// How far each point lies within the data of the model's own reference, 0 to 1.
  Eigen::ArrayXf own_cover_;
  Eigen::ArrayXf spared_;
  Eigen::ArrayXf shown_;
  Eigen::ArrayXf samples_;
};

}  // namespace boldloop
