#include "render/picture.hpp"

#include <algorithm>
#include <numeric>

#include "imaging/sampling.hpp"
#include "render/pixels.hpp"
#include "render/png.hpp"

namespace boldloop {
namespace {

constexpr int kSlices = 8;

/// The same voxels, with axes ordered and turned to run right, forwards and up. Pixels are square.
Grid upright(const Grid& grid, double zoom) {
  Grid result;
  for (int world = 0; world < 3; ++world) {
    const int axis = grid.nearest_axes()[world];
    const double finer =
        world < 2 ? zoom * grid.spacing_mm()[axis] / grid.spacing_mm().minCoeff() : 1;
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

Eigen::RowVectorXf energy_by_slice(const Image& image) {
  return image.array().square().reshaped(image.grid.stride(2), image.grid.size[2]).colwise().sum();
}

/// `paint` gives the colour of a voxel, from its place in the grid.
template <typename Paint>
std::string montage(const Grid& grid, const std::vector<int>& slices, std::size_t across,
                    Paint paint) {
  const auto [width, height, depth] = grid.size;
  std::vector<std::uint8_t> rgb;
  for (std::size_t first = 0; first < slices.size(); first += across) {
    for (int y = 0; y < height; ++y) {
      for (int column = 0; column < width * static_cast<int>(across); ++column) {
        const std::size_t place = first + column / width;
        Eigen::Array3f pixel = Eigen::Array3f::Zero();
        if (place < slices.size())
          pixel = paint(column % width + (height - 1 - y) * grid.stride(1) +
                        slices[place] * grid.stride(2));
        if (is_side_mark(column, y)) pixel.setOnes();
        add_pixel(pixel, rgb);
      }
    }
  }
  return encode_png(rgb, width * static_cast<int>(across));
}

/// Up to `count` slices, evenly among those that are not empty.
std::vector<int> spread_slices(const Image& image, std::size_t count) {
  const Eigen::RowVectorXf energy = energy_by_slice(image);
  std::vector<int> used;
  for (int slice = 0; slice < energy.size(); ++slice) {
    if (energy[slice] > 1e-6F * energy.maxCoeff()) used.push_back(slice);
  }
  const std::size_t kept = std::min(count, used.size());
  for (std::size_t i = 0; i < kept; ++i) used[i] = used[(2 * i + 1) * used.size() / (2 * kept)];
  used.resize(kept);
  return used;
}

/// 1 on the digit of each place, drawn just beside it on the nearest of `slices`.
Image number_places(const Grid& grid, const std::vector<int>& slices,
                    const std::vector<Vec3>& places) {
  // Five rows of three dots, an octal digit for each row.
  constexpr std::array kDigits{026227U, 071747U, 071317U, 055711U, 074717U,
                               074757U, 071222U, 075757U, 075717U};
  constexpr int kDot = 3;
  Image image(grid);
  if (grid.size[0] < 3 * kDot || grid.size[1] < 5 * kDot) return image;
  for (std::size_t i = 0; i < std::min(places.size(), kDigits.size()); ++i) {
    const Eigen::Vector3i at =
        (grid.index_to_world.inverse() * places[i]).array().round().cast<int>();
    const int slice = std::ranges::min(slices, {}, [&](int one) { return std::abs(one - at.z()); });
    const int left = std::clamp(at.x() + 6, 0, grid.size[0] - 3 * kDot);
    const int bottom = std::clamp(at.y() - 7, 0, grid.size[1] - 5 * kDot);
    for (int y = 0; y < 5 * kDot; ++y) {
      for (int x = 0; x < 3 * kDot; ++x) {
        if ((kDigits[i] >> (y / kDot * 3 + 2 - x / kDot) & 1U) != 0)
          image.values[left + x + (bottom + y) * grid.stride(1) + slice * grid.stride(2)] = 1;
      }
    }
  }
  return image;
}

}  // namespace

std::string overlay_picture(const Image& anatomy, const Image& overlay) {
  const Grid grid = upright(anatomy.grid, 2);
  const Image grey = resample(anatomy, grid).image;
  const Image colour = resample(overlay, grid).image;
  const Eigen::RowVectorXf energy = energy_by_slice(colour);
  std::vector<int> slices(grid.size[2]);
  std::iota(slices.begin(), slices.end(), 0);
  std::ranges::sort(slices, std::greater(), [&](int slice) { return energy[slice]; });
  slices.resize(std::min(grid.size[2], kSlices));
  std::ranges::sort(slices);

  const float white = high_value(anatomy, 0.995);
  const float full = high_value(overlay, 0.99);
  return png_data_url(
      montage(grid, slices, slices.size(), [&](std::size_t voxel) -> Eigen::Array3f {
        return tinted(std::clamp(grey.values[voxel] / white, 0.0F, 1.0F),
                      colour.values[voxel] / full);
      }));
}

std::string map_picture(const Image& anatomy, const Image& overlay,
                        const std::vector<Vec3>& peaks) {
  constexpr std::size_t kAcross = 6;
  const Grid grid = upright(anatomy.grid, std::max(1, 192 / std::ranges::max(anatomy.grid.size)));
  const Image grey = resample(anatomy, grid).image;
  const Image values = resample(overlay, grid).image;
  Image shown = overlay;
  shown.array() = (overlay.array() > 0).cast<float>();
  shown = resample(shown, grid).image;
  std::vector<int> slices = spread_slices(shown, 4 * kAcross);
  if (slices.empty()) slices = spread_slices(grey, 2 * kAcross);

  const Image numbers = number_places(grid, slices, peaks);
  const float white = high_value(anatomy, 0.99);
  const float least = high_value(overlay, 0);
  const float range = std::max(overlay.array().maxCoeff() - least, 1e-9F);
  return montage(grid, slices, std::min(kAcross, slices.size()), [&](std::size_t voxel) {
    if (numbers.values[voxel] > 0) return Eigen::Array3f(0.1F, 0.6F, 1);
    // The root lifts the middle of the brain, which a head array leaves dark.
    if (shown.values[voxel] < 0.5F)
      return Eigen::Array3f::Constant(0.85F *
                                      std::sqrt(std::clamp(grey.values[voxel] / white, 0.0F, 1.0F)))
          .eval();
    return Eigen::Array3f(
        1, std::clamp((values.values[voxel] / shown.values[voxel] - least) / range, 0.0F, 1.0F), 0);
  });
}

}  // namespace boldloop
