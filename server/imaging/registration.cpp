#include "imaging/registration.hpp"

#include <vector>

#include "imaging/detail_match.hpp"
#include "imaging/masks.hpp"
#include "imaging/rigid_search.hpp"
#include "imaging/sampling.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

/// The outline of a head, in a few thousand voxels. The root tames bright rims and coil shading.
Image outline(Image image) {
  constexpr double kSpacingMm = 9;
  image.array() = image.array().max(0).sqrt();
  const Image blurred = Blur::gaussian(image.grid, kSpacingMm / 2, Blur::Edge::repeat)(image);
  return resample(blurred, image.grid.coarsened(kSpacingMm)).image;
}

Vec3 centre_of_mass(const Image& outline) {
  Vec3 total = Vec3::Zero();
  const VoxelList head = voxels_above(outline, outline.array().mean());
  for (const auto voxel : head) total += outline.grid.position_of(voxel);
  return head.empty() ? outline.grid.centre() : Vec3(total / static_cast<double>(head.size()));
}

/// Likeliest first: centres matched; the headers as they are, which suits a partial field of view;
/// then centres matched and the head turned about each axis.
std::vector<Rigid> starting_poses(const Vec3& fixed_centre, const Vec3& moving_centre) {
  constexpr double kTurnRad = 0.5;
  const auto centred = [&](const Eigen::AngleAxisd& turn) {
    return Rigid::Identity() * Eigen::Translation3d(moving_centre) * turn *
           Eigen::Translation3d(-fixed_centre);
  };
  std::vector<Rigid> poses{centred(Eigen::AngleAxisd::Identity()), Rigid::Identity()};
  for (int axis = 0; axis < 3; ++axis) {
    poses.push_back(centred({kTurnRad, Vec3::Unit(axis)}));
    poses.push_back(centred({-kTurnRad, Vec3::Unit(axis)}));
  }
  return poses;
}

/// A close match of a sliver says little, so it must not beat a fair match of the whole.
double merit(const Registration& result) {
  constexpr double kEnoughOverlap = 0.2;
  return result.similarity * std::min(result.overlap / kEnoughOverlap, 1.0);
}

}  // namespace

Registration register_rigid(const Image& fixed, const Image& moving) {
  const DetailMatch match(fixed, moving);
  if (fixed.grid.thin_axis() || moving.grid.thin_axis()) return match.refine(Rigid::Identity());

  const Image fixed_outline = outline(fixed);
  const Image moving_outline = outline(moving);
  Registration best;
  for (const Rigid& start :
       starting_poses(centre_of_mass(fixed_outline), centre_of_mass(moving_outline))) {
    const Registration result = match.refine(search_rigid(fixed_outline, moving_outline, start));
    if (merit(result) > merit(best)) best = result;
    if (merit(best) >= kSameHeadSimilarity) break;
  }
  return best;
}

}  // namespace boldloop
