#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "signal/model_space.hpp"

namespace boldloop {

struct MaskOptions {
  /// As for MaskSpec. Empty for the brain.
  std::string file;
  /// If any, the mask is cut down to these.
  std::vector<std::string> regions;
  /// A T1 template in MNI space, and the person's own T1.
  Path mni;
  Path t1;
};

struct PlacedMask {
  std::string name;
  VoxelList voxels;
  /// The share of it that is in view and has signal.
  double coverage = 1;
};

/// From the template in `mni` to an EPI brain; by way of `t1`, unless that is empty.
Warp find_mni_warp(const Path& mni, const Brain& brain, const Path& t1 = {});

/// Carries each mask from its own space, and cuts `space.mask` down to them; if that is empty, it
/// starts as the mask or the brain. Native masks lie in the world that `from_native` leads from.
/// Throws if a mask's space is in doubt, if most of one has no signal, or if nothing is left.
std::vector<PlacedMask> place_masks(ModelSpace& space, const MaskOptions& options,
                                    const Grid& native = {},
                                    const Rigid& from_native = Rigid::Identity());

}  // namespace boldloop
