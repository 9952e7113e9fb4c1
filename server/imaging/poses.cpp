#include "imaging/poses.hpp"

#include "imaging/masks.hpp"
#include "imaging/sampling.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

Vec3 centre_of_mass(const Image& outline) {
  Vec3 total = Vec3::Zero();
  const VoxelList head = voxels_above(outline, outline.array().mean());
  for (const auto voxel : head) total += outline.grid.position_of(voxel);
  return head.empty() ? outline.grid.centre() : Vec3(total / static_cast<double>(head.size()));
}

}  // namespace

Image outline(Image image) {
  constexpr double kSpacingMm = 9;
  image.array() = image.array().max(0).sqrt();  // Tames bright rims and coil shading.
  const Image blurred = Blur::gaussian(image.grid, kSpacingMm / 2, Blur::Edge::repeat)(image);
  return resample(blurred, image.grid.coarsened(kSpacingMm)).image;
}

std::vector<Rigid> starting_poses(const Image& fixed, const Image& moving) {
  constexpr double kTurnRad = 0.5;
  const Vec3 fixed_centre = centre_of_mass(fixed);
  const Vec3 moving_centre = centre_of_mass(moving);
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

}  // namespace boldloop
