#include "imaging/motion.hpp"

#include <algorithm>
#include <cmath>

namespace boldloop {
namespace {

constexpr double kHeadRadiusMm = 50;

/// From the frame of HeadMotion to the world.
Rigid motion_frame(const Grid& grid) {
  const Eigen::Matrix3d directions = grid.index_to_world.linear().colwise().normalized();
  const auto nearest = grid.nearest_axes();
  Eigen::Matrix3d axes;
  for (int world = 0; world < 3; ++world) {
    axes.col(world) =
        directions.col(nearest[world]) * (directions(world, nearest[world]) < 0 ? -1 : 1);
  }
  Rigid frame = Rigid::Identity();
  frame.linear() = Eigen::Quaterniond(axes).normalized().toRotationMatrix();
  frame.translation() = grid.centre();
  return frame;
}

}  // namespace

HeadMotion HeadMotion::of(const Rigid& movement, const Grid& grid) {
  const Rigid frame = motion_frame(grid);
  const Rigid local = frame.inverse() * movement * frame;
  return {.translation_mm = local.translation(),
          .rotation_rad = {std::atan2(local(2, 1), local(2, 2)),
                           -std::asin(std::clamp(local(2, 0), -1.0, 1.0)),
                           std::atan2(local(1, 0), local(0, 0))}};
}

Rigid HeadMotion::to_rigid(const Grid& grid) const {
  const Rigid frame = motion_frame(grid);
  return frame * Eigen::Translation3d(translation_mm) *
         Eigen::AngleAxisd(rotation_rad.z(), Vec3::UnitZ()) *
         Eigen::AngleAxisd(rotation_rad.y(), Vec3::UnitY()) *
         Eigen::AngleAxisd(rotation_rad.x(), Vec3::UnitX()) * frame.inverse();
}

double framewise_displacement_mm(const HeadMotion& before, const HeadMotion& after) {
  return (after.translation_mm - before.translation_mm).lpNorm<1>() +
         kHeadRadiusMm * (after.rotation_rad - before.rotation_rad).lpNorm<1>();
}

double framewise_displacement_mm(const Rigid& before, const Rigid& after, const Grid& grid) {
  return framewise_displacement_mm({}, HeadMotion::of(after * before.inverse(), grid));
}

double displacement_mm(const Rigid& before, const Rigid& after, const Grid& grid) {
  constexpr double kBallRadiusMm = 80;
  const double turn = (after.linear() - before.linear()).squaredNorm();
  const double shift = (after * grid.centre() - before * grid.centre()).squaredNorm();
  return std::sqrt(kBallRadiusMm * kBallRadiusMm * turn / 5 + shift);
}

RigidSteps::RigidSteps(const Grid& grid) : centre_(grid.centre()) {
  if (const auto thin = grid.thin_axis()) {
    const Vec3 normal = grid.index_to_world.linear().inverse().row(*thin).normalized();
    rotation_axes_ = normal * normal.transpose();
  }
}

RigidSteps::Step RigidSteps::sensitivity(const Vec3& position, const Vec3& gradient) const {
  Step result;
  result.head<3>() = gradient;
  result.tail<3>() = rotation_axes_ * (position - centre_).cross(gradient) / kHeadRadiusMm;
  return result;
}

Rigid RigidSteps::to_rigid(const Step& step) const {
  const Vec3 turn = step.tail<3>() / kHeadRadiusMm;
  return Rigid::Identity() * Eigen::Translation3d(centre_ + step.head<3>()) *
         Eigen::AngleAxisd(turn.norm(), turn.normalized()) * Eigen::Translation3d(-centre_);
}

}  // namespace boldloop
