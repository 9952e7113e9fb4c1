#include "imaging/detail_match.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "imaging/masks.hpp"
#include "imaging/motion.hpp"
#include "imaging/sampling.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

constexpr double kWorkingSpacingMm = 2.5;
constexpr double kDetailSigmaMm = 2;
/// Shading is whatever is this many times broader than the detail.
constexpr double kShadingFactor = 3;
constexpr std::size_t kFewestVoxels = 30;

/// Bounds the work, whatever the scan's resolution.
Image at_working_resolution(const Image& image) {
  const Grid grid = image.grid.coarsened(kWorkingSpacingMm);
  if (grid.size == image.grid.size) return image;
  return resample(Blur::gaussian(image.grid, 1, Blur::Edge::repeat)(image), grid).image;
}

/// The grid's outer slices count as not acquired: they lose signal to motion, and interpolation
/// beyond them is a guess.
Image trusted_region(const Image& original, const Grid& grid) {
  Image region = resample(acquired_region(original), grid).image;
  for (std::size_t voxel = 0; voxel < region.values.size(); ++voxel) {
    const auto index = grid.index_of(voxel);
    for (int axis = 0; axis < 3; ++axis) {
      const bool outer = index[axis] == 0 || index[axis] == grid.size[axis] - 1;
      if (outer && axis != original.grid.thin_axis()) region.values[voxel] = 0;
    }
  }
  return region;
}

}  // namespace

/// Both images on the fixed grid, each blurred to its detail and to its shading.
struct DetailMatch::Overlay {
  Image shared;
  Image fixed;
  Image moving;
  Image fixed_shading;
  Image moving_shading;

  [[nodiscard]] VoxelList shared_among(const VoxelList& voxels) const {
    VoxelList result;
    std::ranges::copy_if(voxels, std::back_inserter(result), [&](std::uint32_t voxel) {
      return shared.values[voxel] > 0 && fixed_shading.values[voxel] > 0 &&
             moving_shading.values[voxel] > 0;
    });
    return result;
  }
};

DetailMatch::DetailMatch(const Image& fixed, const Image& moving)
    : fixed_(at_working_resolution(fixed)),
      fixed_acquired_(trusted_region(fixed, fixed_.grid)),
      moving_(at_working_resolution(moving)),
      moving_acquired_(trusted_region(moving, moving_.grid)) {
  const Image brain = Blur::gaussian(
      fixed_.grid, 4, Blur::Edge::repeat)(indicator(fixed_.grid, brain_mask(fixed_)));
  interior_ = voxels_above(brain, 0.9F);
  surroundings_ = voxels_above(brain, 0.1F);
}

DetailMatch::Overlay DetailMatch::overlay(const Rigid& fixed_to_moving, double sigma_mm) const {
  const Grid& grid = fixed_.grid;
  Resampled acquired = resample(moving_acquired_, grid, fixed_to_moving);
  Overlay result{.shared = std::move(acquired.inside)};
  result.shared.array() *= (acquired.image.array() * fixed_acquired_.array() > 0.9F).cast<float>();

  Image fixed = fixed_;
  Image moving = resample(moving_, grid, fixed_to_moving).image;
  fixed.array() *= result.shared.array();
  moving.array() *= result.shared.array();
  const auto blur_both = [&](double width_mm, Image& fixed_out, Image& moving_out) {
    const Blur blur = Blur::gaussian(grid, width_mm, Blur::Edge::zero);
    const Eigen::ArrayXf scale = blur(result.shared).array().max(1e-3F).inverse();
    blur.apply(fixed, fixed_out);
    blur.apply(moving, moving_out);
    fixed_out.array() *= scale;
    moving_out.array() *= scale;
  };
  blur_both(sigma_mm, result.fixed, result.moving);
  blur_both(kShadingFactor * sigma_mm, result.fixed_shading, result.moving_shading);
  return result;
}

double DetailMatch::step(Rigid& fixed_to_moving, double sigma_mm) const {
  Overlay both = overlay(fixed_to_moving, sigma_mm);
  const VoxelList voxels = both.shared_among(surroundings_);
  if (voxels.size() < kFewestVoxels) return 0;

  // Divide out the shading. The floor keeps noise beside the head from being amplified.
  const auto flatten = [&](Image& image, const Image& shading) {
    const Eigen::ArrayXf level = shading.array().max(0) + shading.array()(voxels).mean() / 4;
    image.array() = (image.array() - shading.array()) / level;
  };
  flatten(both.fixed, both.fixed_shading);
  flatten(both.moving, both.moving_shading);
  const Eigen::ArrayXf residuals = both.moving.array()(voxels) - both.fixed.array()(voxels);
  const Eigen::ArrayXf sizes = residuals.abs();
  const double scale = 5 * median({sizes.begin(), sizes.end()}) + 1e-6;

  // The mean of the two gradients converges faster than either (Benhimane and Malis 2004).
  both.fixed.array() = (both.fixed.array() + both.moving.array()) / 2;
  const Gradient gradient(both.fixed);
  const Image core = Blur::binomial()(both.shared);
  const RigidSteps steps(fixed_.grid);
  Eigen::Matrix<double, 6, 6> hessian = Eigen::Matrix<double, 6, 6>::Zero();
  RigidSteps::Step slope = RigidSteps::Step::Zero();
  for (Eigen::Index i = 0; i < residuals.size(); ++i) {
    if (core.values[voxels[i]] < 0.99F) continue;
    const auto row = steps.sensitivity(fixed_.grid.position_of(voxels[i]), gradient(voxels[i]));
    const double cauchy_weight = 1 / (1 + std::pow(residuals[i] / scale, 2));
    hessian.noalias() += cauchy_weight * row * row.transpose();
    slope += cauchy_weight * residuals[i] * row;
  }
  hessian.diagonal().array() += 1e-6 * hessian.diagonal().maxCoeff() + 1e-12;
  const RigidSteps::Step change = -hessian.ldlt().solve(slope);
  if (!change.allFinite()) return 0;
  fixed_to_moving = fixed_to_moving * steps.to_rigid(change);
  return change.norm();
}

Registration DetailMatch::judge(const Rigid& fixed_to_moving) const {
  const Overlay both = overlay(fixed_to_moving, kDetailSigmaMm);
  const VoxelList voxels = both.shared_among(interior_);
  if (voxels.size() < kFewestVoxels) return {.fixed_to_moving = fixed_to_moving};

  const auto detail = [&](const Image& image, const Image& shading) -> Eigen::VectorXd {
    const Eigen::ArrayXd contrast =
        (image.array()(voxels) / shading.array()(voxels)).cast<double>();
    return (contrast - contrast.mean()).matrix().normalized();
  };
  const double similarity =
      detail(both.fixed, both.fixed_shading).dot(detail(both.moving, both.moving_shading));
  const Eigen::ArrayXf ratios =
      both.moving_shading.array()(voxels) / both.fixed_shading.array()(voxels);
  return {.fixed_to_moving = fixed_to_moving,
          .similarity = std::isfinite(similarity) ? similarity : 0,
          .overlap = static_cast<double>(voxels.size()) / static_cast<double>(interior_.size()),
          .gain = median({ratios.begin(), ratios.end()})};
}

Registration DetailMatch::refine(Rigid fixed_to_moving) const {
  constexpr int kMaxSteps = 12;
  for (const auto& [sigma_mm, final_step_mm] :
       {std::pair{2 * kDetailSigmaMm, 0.3}, std::pair{kDetailSigmaMm, 0.02}}) {
    for (int i = 0; i < kMaxSteps; ++i) {
      if (step(fixed_to_moving, sigma_mm) < final_step_mm) break;
    }
  }
  return judge(fixed_to_moving);
}

}  // namespace boldloop
