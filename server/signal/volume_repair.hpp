#pragma once

#include <memory>

#include "imaging/image.hpp"

namespace boldloop {

/// Keeps voxels that are not numbers, and blank volumes, out of one run's pipeline.
class VolumeRepair {
 public:
  /// A voxel that is not a number takes its last value, or 0 ("not acquired") if it never had one.
  /// Returns null for a volume that is blank, or has lost more than a thousandth of its voxels.
  /// Voxels that stay lost count as not acquired from the third such volume on.
  std::shared_ptr<const Image> operator()(Image volume);
  /// The last volume that passed.
  [[nodiscard]] const std::shared_ptr<const Image>& last() const { return last_; }

 private:
  std::shared_ptr<const Image> last_;
  int losses_in_a_row_ = 0;
};

}  // namespace boldloop
