#pragma once

#include <vector>

#include "imaging/motion.hpp"
#include "imaging/sampling.hpp"

namespace boldloop {

struct Realignment {
  /// From where a point of the head lies in the reference to where it lies in the volume.
  Rigid motion = Rigid::Identity();
  /// The volume's intensity divided by the reference's.
  double gain = 1;
  /// What motion and gain leave unexplained: RMS, as a share of the reference's intensity.
  double residual = 0;
  bool converged = true;
};

/// Follows motion of a few millimetres between volumes of one contrast, in a fraction of a
/// millisecond: inverse-compositional Gauss-Newton (Baker and Matthews 2004) on the reference's
/// steepest voxels, so that the Jacobian and its inverse are computed once.
class Realigner {
 public:
  explicit Realigner(const Image& reference);

  /// `start` is usually the previous volume's result.
  Realignment align(const Image& volume, const Realignment& start = {});

 private:
  /// Six for motion and one for gain.
  static constexpr int kUnknowns = 7;

  /// Fills `blurred_`, and returns the image on its grid that it is the blur of.
  const Image& prepare(const Image& volume);

  RigidSteps steps_;
  Points points_;
  /// The blurred reference at the points, scaled by `1 / intensity_` to a mean of 1.
  Eigen::ArrayXf expected_;
  double intensity_ = 1;
  Eigen::Matrix<float, Eigen::Dynamic, kUnknowns> jacobian_;
  Eigen::Matrix<double, kUnknowns, kUnknowns> inverse_hessian_;

  Image halved_;
  Image blurred_;
  Eigen::ArrayXf residuals_;
  Eigen::ArrayXf inside_;
};

}  // namespace boldloop
