#include "render/picture.hpp"

#include <algorithm>
#include <numeric>

#include <png.h>
#include <sodium.h>

#include "base/error.hpp"
#include "imaging/sampling.hpp"

namespace boldloop {
namespace {

constexpr int kSlices = 8;

/// The same voxels, with axes ordered and turned to run right, forwards and up. Pixels are square.
Grid upright(const Grid& grid) {
  Eigen::Matrix3d nearness = grid.index_to_world.linear().colwise().normalized().cwiseAbs();
  Grid result;
  for (int turn = 0; turn < 3; ++turn) {
    Eigen::Index world = 0;
    Eigen::Index axis = 0;
    nearness.maxCoeff(&world, &axis);
    nearness.row(world).setConstant(-1);
    nearness.col(axis).setConstant(-1);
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

std::string as_data_url(const std::vector<std::uint8_t>& rgb, int width, int height) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::uint8_t> png(size);
  if (png_image_write_to_memory(&image, png.data(), &size, 0, rgb.data(), 0, nullptr) == 0)
    throw Error("cannot draw a picture.");
  std::string text(sodium_base64_encoded_len(size, sodium_base64_VARIANT_ORIGINAL), '\0');
  return std::string("data:image/png;base64,") + sodium_bin2base64(text.data(), text.size(),
                                                                   png.data(), size,
                                                                   sodium_base64_VARIANT_ORIGINAL);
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
  return as_data_url(rgb, width * static_cast<int>(slices.size()), height);
}

}  // namespace boldloop
