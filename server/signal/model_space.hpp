#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "imaging/acquisition.hpp"
#include "imaging/brain.hpp"
#include "imaging/linear_search.hpp"
#include "imaging/warp.hpp"

namespace boldloop {

/// Where a group's template lies in one person's head.
struct Adaptation {
  /// One steady volume of that head, which later scans are registered to rigidly.
  Image scan;
  /// From the template's world to that volume's. It mirrors if the person is mirrored.
  Warp warp;
  /// The template's voxels that lie in the person's lesion.
  VoxelList lesion;
  double similarity = 0;
  /// The volume's intensity divided by the template's.
  double gain = 1;

  [[nodiscard]] bool is_mirrored() const { return warp.affine().linear().determinant() < 0; }
};

/// What makes a space a group's.
struct GroupSpace {
  Freedom freedom = Freedom::nonlinear;
  /// People who are affected on the right were mirrored, so a patient's side must be known.
  bool mirrors = false;
  /// The template's voxels that nobody's scan showed.
  VoxelList unseen;
  /// Where their lesions then lay, as from ModelSpace::side_of.
  int lesion_side = 0;
  /// The template may be a T1.
  bool any_contrast = false;

  bool operator==(const GroupSpace&) const = default;
};

/// Where a model lives.
struct ModelSpace {
  /// One steady volume of its head, or a group's mean brain.
  Image reference;
  /// The voxels that it may read.
  VoxelList mask;
  /// The different ways in which its training runs were measured.
  std::vector<Acquisition> acquisitions;
  std::optional<GroupSpace> group;
  /// Set if a group's model is adapted to one person.
  std::shared_ptr<const Adaptation> adaptation;
  /// From MNI coordinates to the reference's, if known.
  std::optional<Warp> from_mni;

  /// Whether it takes any head, and normalises each session to the template.
  [[nodiscard]] bool is_for_anyone() const { return group && !adaptation; }
  [[nodiscard]] Brain brain() const;
  /// -1 if these voxels lie mostly on the left, 1 if on the right, and otherwise 0.
  [[nodiscard]] int side_of(const VoxelList& voxels) const;
  /// Adds it, unless one like it is there.
  void add_acquisition(const Acquisition& acquisition);
};

}  // namespace boldloop
