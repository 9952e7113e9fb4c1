#pragma once

#include <Eigen/Geometry>

namespace boldloop {

using Vec3 = Eigen::Vector3d;
using Affine = Eigen::Affine3d;
/// Between world spaces. World coordinates are always RAS millimetres.
using Rigid = Eigen::Isometry3d;

}  // namespace boldloop
