#include "scanner/slice_stack.hpp"

#include <algorithm>
#include <cmath>

namespace boldloop {
namespace {

constexpr double kToleranceMm = 0.1;

}  // namespace

double depth_mm(const Slice& slice) {
  const Affine& placed = slice.grid.index_to_world;
  return placed.translation().dot(placed.linear().col(2).normalized());
}

bool at_same_depth(double a_mm, double b_mm) { return std::abs(a_mm - b_mm) < kToleranceMm; }

StackedVolume stack_slices(std::vector<Slice> slices) {
  std::ranges::sort(slices, {}, depth_mm);
  const Slice& first = slices.front();
  const int count = static_cast<int>(slices.size());
  StackedVolume volume{.grid = first.grid, .stored = {.encoding = first.pixels.encoding}};
  Affine& placed = volume.grid.index_to_world;
  volume.grid.size[2] = count;
  if (count > 1)
    placed.linear().col(2) =
        (slices.back().grid.index_to_world.translation() - placed.translation()) / (count - 1);
  for (double& entry : placed.matrix().reshaped()) {
    // Without volatile, GCC 12 vectorises the rounding away.
    const volatile auto narrowed = static_cast<float>(entry);
    entry = narrowed;
  }
  volume.grid.validate();

  // Slices that each have their own scale become floats.
  const bool one_scale = std::ranges::all_of(
      slices, [&](const Slice& slice) { return slice.pixels.encoding == first.pixels.encoding; });
  if (!one_scale) volume.stored.encoding = {};
  volume.stored.bytes.reserve(volume.grid.voxel_count() * volume.stored.encoding.voxel_bytes());
  for (int k = 0; k < count; ++k) {
    const Grid& own = slices[k].grid;
    for (const Vec3& corner : {Vec3(0, 0, 0), Vec3(own.size[0], 0, 0), Vec3(0, own.size[1], 0)}) {
      const Vec3 offset = own.index_to_world * corner - placed * (corner + Vec3(0, 0, k));
      if (own.size != first.grid.size || offset.norm() > 2 * kToleranceMm)
        throw Error("its slices are not one evenly spaced stack.");
    }
    volume.stored.bytes += one_scale ? slices[k].pixels.bytes
                                     : StoredVolume::as_float32(slices[k].pixels.decode(own)).bytes;
  }
  volume.stored.encoding.validate(volume.grid, volume.stored.bytes.size());
  return volume;
}

}  // namespace boldloop
