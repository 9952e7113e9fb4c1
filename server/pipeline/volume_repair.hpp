#pragma once

#include <memory>

#include "imaging/image.hpp"

namespace boldloop {

/// Keeps voxels that are not numbers, and blank volumes, out of one run's pipeline.
class VolumeRepair {
 public:
  /// A voxel that is not a number takes its last value, or 0 ("not acquired") if it never had one.
  /// Returns null for a volume that is blank, or has lost more than a thousandth of its voxels.
  std::shared_ptr<const Image> operator()(Image volume);

 private:
  std::shared_ptr<const Image> last_;
};

}  // namespace boldloop
