#include "store/mask_file.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "imaging/masks.hpp"
#include "imaging/nifti_reader.hpp"
#include "imaging/sampling.hpp"

namespace boldloop {

VoxelList read_mask(const Path& path, const Grid& grid) {
  Image mask = read_nifti_image(path);
  auto values = mask.array();
  values = values.isFinite().select(values, 0);
  // The margins forgive the rounding of a scaled integer file.
  const bool probabilities = values.minCoeff() > -0.01F && values.maxCoeff() < 1.01F;
  values = (values.abs() >= (probabilities ? 0.5F : 1e-6F)).cast<float>();
  const VoxelList own = voxels_above(mask, 0);
  if (own.empty()) {
    throw Error("{}: the mask is empty. Its voxels must be non-zero, or probabilities from 0.5.",
                path.string());
  }

  Resampled moved = resample(mask, grid);
  moved.image.array() *= moved.inside.array();
  VoxelList voxels = voxels_above(moved.image, 0.499F);
  if (voxels.empty()) {
    throw Error("{}: the mask covers no voxel of the first run. It must be in that run's space.",
                path.string());
  }
  const Affine to_index = grid.index_to_world.inverse();
  const auto outside = std::ranges::count_if(own, [&](std::uint32_t voxel) {
    return !grid.contains(to_index * mask.grid.position_of(voxel));
  });
  if (outside * 10 > std::ssize(own)) {
    log::warning("{}: {}% of the mask lies outside the first run. Check that it is in its space.",
                 path.string(), 100 * outside / std::ssize(own));
  }
  return voxels;
}

VoxelList make_mask(const Image& reference, const MaskOptions& options) {
  VoxelList mask =
      options.file.empty() ? brain_mask(reference) : read_mask(options.file, reference.grid);
  if (mask.empty()) throw Error("no brain was found in the first run. Give --mask.");
  if (options.regions.empty()) return mask;
  Image inside(reference.grid);
  for (const Path& region : options.regions) inside.array()(read_mask(region, reference.grid)) = 1;
  std::erase_if(mask, [&](std::uint32_t voxel) { return inside.values[voxel] == 0; });
  if (mask.empty())
    throw Error("{}: the regions lie outside the brain. They must be in the first run's space.",
                options.regions.front().string());
  return mask;
}

}  // namespace boldloop
