#pragma once

#include "imaging/image.hpp"

namespace boldloop {

/// A head as registration between people sees it. All three images are on one grid.
struct Brain {
  /// Zero outside the brain.
  Image image;
  /// 1 in the brain.
  Image mask;
  /// 0 where the image says nothing about anatomy: in a lesion, or where nothing was acquired.
  Image known;

  /// From an EPI volume, or from an image of any contrast whose brain is already cut out.
  static Brain of(const Image& scan);
  /// Leaves these voxels, and a margin around them, out of registration.
  void leave_out(const VoxelList& voxels);
  /// The same, as if the world were moved by `transform`.
  [[nodiscard]] Brain moved(const Affine& transform) const;
  [[nodiscard]] double litres() const;
};

}  // namespace boldloop
