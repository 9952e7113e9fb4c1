#include "imaging/realigner.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/LU>

#include "imaging/kernels.hpp"
#include "imaging/masks.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kMaxPoints = 8192;
/// Finer voxels than these add noise and time, but no accuracy, so they are halved.
constexpr double kFineVoxelMm = 1.75;
constexpr int kFewestSlicesToHalve = 24;
constexpr int kMaxIterations = 25;
/// Each step is several times smaller than the last, so the error left is well below this.
constexpr double kFinalStepMm = 0.03;

bool is_near_edge(const Grid& grid, std::size_t voxel) {
  const auto index = grid.index_of(voxel);
  for (int axis = 0; axis < 3; ++axis) {
    const int margin = std::min(grid.size[axis] / 6, 2);
    if (index[axis] < margin || index[axis] >= grid.size[axis] - margin) return true;
  }
  return false;
}

/// An even spread over the steepest tenth of the image. The edges of the grid and of zero-filled
/// regions are left out, because they do not move with the head.
VoxelList steepest_voxels(const Image& reference, const Image& blurred) {
  const Image acquired = Blur::binomial()(acquired_region(reference));
  const Gradient gradient(blurred);
  std::vector<std::pair<float, std::uint32_t>> ranked;
  for (std::uint32_t voxel = 0; voxel < blurred.values.size(); ++voxel) {
    if (acquired.values[voxel] < 0.99F || is_near_edge(blurred.grid, voxel)) continue;
    ranked.emplace_back(-gradient(voxel).squaredNorm(), voxel);
  }
  const std::size_t steep =
      std::min(ranked.size(), std::max(kMaxPoints, blurred.values.size() / 10));
  std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(steep));
  VoxelList voxels(steep);
  for (std::size_t i = 0; i < steep; ++i) voxels[i] = ranked[i].second;
  std::ranges::sort(voxels);
  return thinned(std::move(voxels), kMaxPoints);
}

}  // namespace

const Image& Realigner::prepare(const Image& volume) {
  const bool fine = volume.grid.spacing_mm().maxCoeff() < kFineVoxelMm &&
                    std::ranges::min(volume.grid.size) >= kFewestSlicesToHalve;
  if (fine) halve(volume, halved_);
  const Image& working = fine ? halved_ : volume;
  Blur::binomial().apply(working, blurred_);
  return working;
}

Realigner::Realigner(const Image& reference) : steps_(reference.grid) {
  const VoxelList voxels = steepest_voxels(prepare(reference), blurred_);
  const auto count = std::ssize(voxels);
  points_ = Points(blurred_.grid, voxels);
  expected_ = blurred_.array()(voxels);
  intensity_ = count > 0 ? expected_.abs().mean() : 0;
  expected_ /= static_cast<float>(intensity_);
  residuals_.resize(count);
  inside_.resize(count);

  const Gradient gradient(blurred_);
  jacobian_.resize(count, kUnknowns);
  Eigen::Matrix<double, kUnknowns, kUnknowns> hessian;
  hessian.setZero();
  for (Eigen::Index i = 0; i < count; ++i) {
    Eigen::Vector<double, kUnknowns> row;
    row << steps_.sensitivity(points_[i], gradient(voxels[i]) / intensity_), expected_[i];
    jacobian_.row(i) = row.cast<float>();
    hessian += row * row.transpose();
  }
  // The damping leaves at zero whatever the image cannot show, such as motion through a slice.
  hessian.diagonal().array() += 1e-6 * hessian.diagonal().head<6>().maxCoeff() + 1e-12;
  inverse_hessian_ = hessian.inverse();
}

Realignment Realigner::align(const Image& volume, const Realignment& start) {
  prepare(volume);
  const std::span<float> residuals = span_of(residuals_);
  const std::span<float> inside = span_of(inside_);
  Realignment fit = start;
  fit.converged = false;
  for (int iteration = 0; iteration < kMaxIterations && !fit.converged; ++iteration) {
    points_.sample(blurred_, fit.motion, residuals, inside);
    residuals_ *= inside_;
    // Solved outright, so that a change of gain of any size cannot pass for motion.
    const double gain =
        kernels::sum(residuals) / kernels::dot(inside, expected_.data()) / intensity_;
    if (!std::isfinite(gain) || gain <= 0) break;
    residuals_ = residuals_ * static_cast<float>(1 / (gain * intensity_)) - expected_ * inside_;

    Eigen::Vector<double, kUnknowns> slope;
    for (int i = 0; i < kUnknowns; ++i) slope[i] = kernels::dot(residuals, jacobian_.col(i).data());
    const RigidSteps::Step step = (inverse_hessian_ * slope).head<6>();
    if (!step.allFinite()) break;
    fit = {.motion = fit.motion * steps_.to_rigid(step).inverse(),
           .gain = gain,
           .residual = std::sqrt(kernels::dot(residuals, residuals.data()) / kernels::sum(inside)),
           .converged = step.norm() < kFinalStepMm};
  }
  return fit;
}

}  // namespace boldloop
