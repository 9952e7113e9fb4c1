#include "imaging/normalisation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "imaging/brain_pair.hpp"
#include "imaging/masks.hpp"
#include "imaging/poses.hpp"

namespace boldloop {
namespace {

constexpr double kCoarseMm = 10;
constexpr double kSmallestBrainL = 0.15;

/// Left to right is the one extent that slabs and dropout leave whole.
double width_of(const Brain& brain) {
  const Eigen::ArrayXf x = Points(brain.mask.grid, voxels_above(brain.mask, 0.5F)).matrix().col(0);
  return std::sqrt((x - x.mean()).square().mean());
}

/// Outlines alone cannot tell a nod from a difference in shape, so the interior chooses among them.
/// The second pose only matches the centres, for heads whose outlines mislead.
std::array<Affine, 2> find_poses(const Brain& fixed, const Brain& moving, bool rigid) {
  const Affine scaling(
      Eigen::Scaling(rigid ? 1.0 : std::clamp(width_of(moving) / width_of(fixed), 0.7, 1.4)));
  const Image fixed_outline = outline(fixed.moved(scaling).mask);
  const Image moving_outline = outline(moving.mask);
  const BrainPair pair(fixed, moving, kCoarseMm);
  Affine best = Affine::Identity();
  double most = -1;
  const std::vector<Rigid> starts = starting_poses(fixed_outline, moving_outline);
  for (const Rigid& start : starts) {
    const Warp pose(search_rigid(fixed_outline, moving_outline, start) * scaling);
    const double merit = std::abs(pair.similarity(pose)) + 3 * pair.overlap(pose);
    if (merit > most) std::tie(most, best) = std::tuple(merit, pose.affine());
  }
  return {best, starts.front() * scaling};
}

std::string failure_of(const Normalisation& result) {
  constexpr double kLeastSimilarity = 0.25;
  constexpr double kLeastOverlap = 0.25;
  constexpr double kMostStretch = 1.6;
  const Vec3 stretch = result.fixed_to_moving.affine().linear().colwise().norm();
  if (result.overlap < kLeastOverlap) {
    return fmt::format("it shows only {:.0f}% of the brain", 100 * result.overlap);
  }
  if (result.similarity < kLeastSimilarity) {
    return fmt::format("its anatomy matches with a similarity of {:.2f}, where {} is needed",
                       result.similarity, kLeastSimilarity);
  }
  if (stretch.maxCoeff() > kMostStretch || stretch.minCoeff() < 1 / kMostStretch) {
    return fmt::format("it would be scaled by {:.2f} to {:.2f}, which no two brains need",
                       stretch.minCoeff(), stretch.maxCoeff());
  }
  return result.least_jacobian > 0 ? "" : "the warp folds the brain onto itself";
}

}  // namespace

Normalisation refine(const Brain& fixed, const Brain& moving, const Affine& start,
                     const NormalisationOptions& options, bool search) {
  constexpr int kRounds = 10;
  constexpr int kFineRounds = 4;
  const BrainPair coarse(fixed, moving, kCoarseMm);
  const BrainPair middle(fixed, moving, 6.5);
  const BrainPair fine(fixed, moving, 4.5);
  const bool rigid = options.freedom == Freedom::rigid;
  struct Attempt {
    float sign = 1;
    Warp linear;
    Warp warp;
  };
  const auto attempt = [&](float sign) {
    const Warp linear(search ? middle.search(coarse.search(start, sign, rigid), sign, rigid)
                             : start);
    return Attempt{sign, linear, coarse.deform(linear, sign, kRounds)};
  };
  Attempt best = attempt(1);
  if (!options.same_contrast) {
    Attempt opposite = attempt(-1);
    if (-middle.similarity(opposite.warp) > middle.similarity(best.warp))
      best = std::move(opposite);
  }
  Normalisation result = judge(
      fixed, moving,
      fine.deform(middle.deform(best.warp, best.sign, kRounds), best.sign, kFineRounds), options);
  if (options.freedom != Freedom::nonlinear) result.fixed_to_moving = best.linear;
  return result;
}

Normalisation judge(const Brain& fixed, const Brain& moving, Warp fixed_to_moving,
                    const NormalisationOptions& options) {
  const double similarity = BrainPair(fixed, moving, 4).deep_similarity(fixed_to_moving);
  const Grid& grid = fixed.image.grid;
  const VoxelList own = voxels_above(fixed.mask, 0.5F);
  const Resampled moved = resample(moving.image, grid, fixed_to_moving);
  Image shared = resample(moving.known, grid, fixed_to_moving).zero_outside();
  shared.array() *= fixed.known.array() * (moved.image.array() > 0).cast<float>();
  std::vector<float> ratios;
  for (const auto voxel : own) {
    if (shared.values[voxel] > 0.9F && fixed.image.values[voxel] > 0) {
      ratios.push_back(moved.image.values[voxel] / fixed.image.values[voxel]);
    }
  }
  Normalisation result{.similarity = options.same_contrast ? similarity : std::abs(similarity),
                       .overlap = moved.inside.array()(own).mean(),
                       .least_jacobian = fixed_to_moving.least_jacobian(grid, own),
                       .gain = ratios.empty() ? 1 : median(ratios)};
  result.fixed_to_moving = std::move(fixed_to_moving);
  result.failure = failure_of(result);
  return result;
}

Normalisation normalise(const Brain& fixed, const Brain& moving,
                        const NormalisationOptions& options) {
  for (const Brain* brain : {&fixed, &moving}) {
    if (brain->mask.grid.thin_axis() || brain->litres() < kSmallestBrainL) {
      return {.failure = "it shows too little of a brain to be compared with another person's"};
    }
  }
  constexpr double kDoubtfulSimilarity = 0.42;
  const auto poses = find_poses(fixed, moving, options.freedom == Freedom::rigid);
  Normalisation first = refine(fixed, moving, poses[0], options);
  if (first.similarity > kDoubtfulSimilarity) return first;
  // A warp can do without the affine search, which a lopsided outline can lead astray.
  Normalisation second =
      refine(fixed, moving, poses[1], options, /*search=*/options.freedom != Freedom::nonlinear);
  return second.similarity > first.similarity ? second : first;
}

}  // namespace boldloop
