#include "render/picture.hpp"

#include <algorithm>
#include <numeric>

#include "imaging/sampling.hpp"
#include "render/png.hpp"

namespace boldloop {
namespace {

constexpr int kSlices = 8;

/// The same voxels, with axes ordered and turned to run right, forwards and up. Pixels are square.
Grid upright(const Grid& grid) {
  Grid result;
  for (int world = 0; world < 3; ++world) {
    const int axis = grid.nearest_axes()[world];
    const double finer = world < 2 ? 2 * grid.spacing_mm()[axis] / grid.spacing_mm().minCoeff() : 1;
    result.size[world] = static_cast<int>(std::lround(grid.size[axis] * finer));
    result.index_to_world.linear().col(world) =
        grid.index_to_world.linear().col(axis) /
        (grid.index_to_world(world, axis) < 0 ? -finer : finer);
  }
  result.index_to_world.translation() += grid.centre() - result.centre();
  return result;
}

float high_value(const Image& image, double share) {
  std::vector<float> sizes;
  for (const float value : image.values) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return 1;
  const auto place =
      sizes.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(sizes.size() - 1));
  std::ranges::nth_element(sizes, place);
  return *place;
}

}  // namespace

std::string overlay_picture(const Image& anatomy, const Image& overlay) {
  const Grid grid = upright(anatomy.grid);
  const Image grey = resample(anatomy, grid).image;
  const Image colour = resample(overlay, grid).image;
  const auto [width, height, depth] = grid.size;
  const Eigen::RowVectorXf energy =
      colour.array().square().reshaped(width * height, depth).colwise().sum();
  std::vector<int> slices(depth);
  std::iota(slices.begin(), slices.end(), 0);
  std::ranges::sort(slices, std::greater(), [&](int slice) { return energy[slice]; });
  slices.resize(std::min(depth, kSlices));
  std::ranges::sort(slices);

  const float white = high_value(anatomy, 0.995);
  const float full = high_value(overlay, 0.99);
  std::vector<std::uint8_t> rgb;
  for (int y = height - 1; y >= 0; --y) {
    for (const int slice : slices) {
      for (int x = 0; x < width; ++x) {
        const std::size_t voxel = x + y * grid.stride(1) + slice * grid.stride(2);
        const float strength = std::min(std::abs(colour.values[voxel]) / full, 1.0F);
        const float opacity = std::min(3 * strength, 1.0F);
        const Eigen::Array3f warm(1, 0.8F * strength, 0);
        const Eigen::Array3f tint =
            colour.values[voxel] > 0 ? warm : Eigen::Array3f(warm.reverse());
        const Eigen::Array3f pixel =
            (1 - opacity) * std::clamp(grey.values[voxel] / white, 0.0F, 1.0F) + opacity * tint;
        for (const float channel : pixel) rgb.push_back(static_cast<std::uint8_t>(255 * channel));
      }
    }
  }
  return png_data_url(encode_png(rgb, width * static_cast<int>(slices.size())));
}

}  // namespace boldloop
