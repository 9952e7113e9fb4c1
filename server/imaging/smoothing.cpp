#include "imaging/smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "imaging/kernels.hpp"

namespace boldloop {
namespace {

int radius_of(const std::vector<float>& taps) { return static_cast<int>(taps.size() / 2); }

/// Pointers to `centre` and its neighbours, `stride` apart, one for each tap.
std::vector<const float*> shifted(const float* centre, std::ptrdiff_t stride, int radius) {
  std::vector<const float*> rows;
  for (int tap = -radius; tap <= radius; ++tap) rows.push_back(centre + tap * stride);
  return rows;
}

}  // namespace

Blur Blur::gaussian(const Grid& grid, double sigma_mm, Edge edge) {
  Blur blur;
  blur.edge_ = edge;
  for (int axis = 0; axis < 3; ++axis) {
    const double sigma = sigma_mm / grid.spacing_mm()[axis];
    const int radius = std::min(static_cast<int>(std::floor(3 * sigma)), grid.size[axis] - 1);
    std::vector<float>& taps = blur.taps_[axis];
    for (int tap = -radius; tap <= radius; ++tap) {
      taps.push_back(tap == 0 ? 1.0F
                              : static_cast<float>(std::exp(-tap * tap / (2 * sigma * sigma))));
    }
    const float total = std::accumulate(taps.begin(), taps.end(), 0.0F);
    for (float& tap : taps) tap /= total;
  }
  return blur;
}

Blur Blur::with_taps(const std::vector<float>& taps) {
  Blur blur;
  blur.taps_.fill(taps);
  return blur;
}

int Blur::source(int index, int size) const {
  const int nearest = std::clamp(index, 0, size - 1);
  return nearest == index || edge_ == Edge::repeat ? nearest : -1;
}

void Blur::blur_rows(const float* slice, int width, int height, float* out) const {
  // One long pass as if the slice were a single row; then the columns that read across a seam.
  const std::vector<float>& taps = taps_[0];
  const int radius = radius_of(taps);
  if (width > 2 * radius) {
    const auto length = static_cast<std::size_t>(width * height - 2 * radius);
    kernels::weighted_sum(shifted(slice + radius, 1, radius), taps, {out + radius, length});
  }
  for (int x = 0; x < width; ++x) {
    if (x == radius) x = std::max(x, width - radius);
    if (x == width) break;
    for (int y = 0; y < height; ++y) out[y * width + x] = 0;
    for (int tap = -radius; tap <= radius; ++tap) {
      const int from = source(x + tap, width);
      const float weight = taps[tap + radius];
      if (from < 0) continue;
      for (int y = 0; y < height; ++y) out[y * width + x] += weight * slice[y * width + from];
    }
  }
}

void Blur::apply(const Image& in, Image& out) const {
  // All three passes finish one slice before the next, which keeps them in the cache.
  const auto [width, height, depth] = in.grid.size;
  const std::size_t row = width;
  const std::size_t area = in.grid.stride(2);
  const int radius_y = radius_of(taps_[1]);
  const int radius_z = radius_of(taps_[2]);
  out.grid = in.grid;
  out.values.resize(in.values.size());
  const std::vector<float> zeros(area);
  std::vector<float> padded(area + 2 * row * radius_y);
  std::vector<float> after_y(area);
  float* const after_z = padded.data() + radius_y * row;
  const auto rows = shifted(after_z, width, radius_y);
  std::vector<const float*> slices(taps_[2].size());

  for (int z = 0; z < depth; ++z) {
    for (int tap = -radius_z; tap <= radius_z; ++tap) {
      const int from = source(z + tap, depth);
      slices[tap + radius_z] = from < 0 ? zeros.data() : &in.values[from * area];
    }
    kernels::weighted_sum(slices, taps_[2], {after_z, area});
    for (int pad = 0; edge_ == Edge::repeat && pad < radius_y; ++pad) {
      std::copy_n(after_z, row, padded.data() + pad * row);
      std::copy_n(after_z + area - row, row, after_z + area + pad * row);
    }
    kernels::weighted_sum(rows, taps_[1], after_y);
    blur_rows(after_y.data(), width, height, &out.values[z * area]);
  }
}

Image Blur::operator()(const Image& in) const {
  Image out;
  apply(in, out);
  return out;
}

Image weighted_blur(Image image, const Image& weights, double sigma_mm) {
  const Blur blur = Blur::gaussian(image.grid, sigma_mm, Blur::Edge::zero);
  image.array() *= weights.array();
  image.array() = blur(image).array() / blur(weights).array().max(1e-6F);
  return image;
}

void halve(const Image& in, Image& out) {
  const auto [width, height, depth] = in.grid.size;
  out.grid = {.size = {width / 2, height / 2, depth / 2},
              .index_to_world = in.grid.index_to_world * Eigen::Translation3d(0.5, 0.5, 0.5) *
                                Eigen::Scaling(2.0)};
  out.values.resize(out.grid.voxel_count());
  const std::size_t row = in.grid.stride(1);
  const std::size_t slice = in.grid.stride(2);
  float* to = out.values.data();
  for (std::size_t z = 0; z + 1 < static_cast<std::size_t>(depth); z += 2) {
    for (std::size_t y = 0; y + 1 < static_cast<std::size_t>(height); y += 2) {
      const float* from = &in.values[z * slice + y * row];
      const auto column = [&](std::size_t x) {
        return from[x] + from[x + row] + from[x + slice] + from[x + slice + row];
      };
      for (std::size_t x = 0; x + 1 < row; x += 2) *to++ = (column(x) + column(x + 1)) / 8;
    }
  }
}

}  // namespace boldloop
