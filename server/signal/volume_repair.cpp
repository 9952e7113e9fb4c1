#include "signal/volume_repair.hpp"

#include <algorithm>
#include <cmath>

#include "imaging/kernels.hpp"

namespace boldloop {

std::shared_ptr<const Image> VolumeRepair::operator()(Image volume) {
  constexpr std::size_t kVoxelsPerLoss = 1000;
  constexpr int kLongestLoss = 2;
  double total = kernels::sum(volume.values);
  if (!std::isfinite(total)) {
    const bool lasting = losses_in_a_row_ == kLongestLoss;
    std::size_t lost = 0;
    for (std::size_t voxel = 0; voxel < volume.values.size(); ++voxel) {
      float& value = volume.values[voxel];
      if (std::isfinite(value)) continue;
      value = last_ && !lasting ? last_->values[voxel] : 0;
      if (value != 0) ++lost;
    }
    if (lost > std::max<std::size_t>(volume.values.size() / kVoxelsPerLoss, 1)) {
      ++losses_in_a_row_;
      return nullptr;
    }
    total = kernels::sum(volume.values);
  }
  const bool uniform =
      std::ranges::adjacent_find(volume.values, std::not_equal_to()) == volume.values.end();
  if (uniform || !std::isfinite(total) || total <= 0) return nullptr;
  losses_in_a_row_ = 0;
  last_ = std::make_shared<const Image>(std::move(volume));
  return last_;
}

}  // namespace boldloop
