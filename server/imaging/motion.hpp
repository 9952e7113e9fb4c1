#pragma once

#include "imaging/grid.hpp"

namespace boldloop {

/// A head's movement along the grid's axes nearest to right, anterior and superior, and about the
/// grid's centre. The rotation is Rz * Ry * Rx, right-handed.
struct HeadMotion {
  Vec3 translation_mm = Vec3::Zero();
  Vec3 rotation_rad = Vec3::Zero();

  /// `movement` leads from where a point of the head was to where it is.
  static HeadMotion of(const Rigid& movement, const Grid& grid);
  [[nodiscard]] Rigid to_rigid(const Grid& grid) const;
};

/// The sum of absolute changes, with rotations as arcs of 50 mm radius (Power et al. 2012).
double framewise_displacement_mm(const HeadMotion& before, const HeadMotion& after);
double framewise_displacement_mm(const Rigid& before, const Rigid& after, const Grid& grid);

/// How far a brain's points lie apart in two poses: the RMS over a ball of 80 mm radius at the
/// grid's centre (Jenkinson 1999). Unlike framewise displacement, it does not depend on the axes.
double displacement_mm(const Rigid& before, const Rigid& after, const Grid& grid);

/// The small rigid movements that Gauss-Newton registration solves for on a grid. All six numbers
/// are in millimetres, rotations as arcs of 50 mm radius. A thin slab moves only in its plane.
class RigidSteps {
 public:
  using Step = Eigen::Vector<double, 6>;

  explicit RigidSteps(const Grid& grid);

  /// How the intensity at `position` changes with each of the six numbers.
  [[nodiscard]] Step sensitivity(const Vec3& position, const Vec3& gradient) const;
  [[nodiscard]] Rigid to_rigid(const Step& step) const;

 private:
  Vec3 centre_;
  /// Projects onto the axes about which the grid can show rotation.
  Eigen::Matrix3d rotation_axes_ = Eigen::Matrix3d::Identity();
};

}  // namespace boldloop
