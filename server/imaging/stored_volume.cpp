#include "imaging/stored_volume.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/error.hpp"
#include "imaging/kernels.hpp"

namespace boldloop {

static_assert(std::endian::native == std::endian::little, "stored volumes are little-endian");

void Encoding::validate(const Grid& grid, std::size_t byte_count) const {
  if (byte_count != grid.voxel_count() * voxel_bytes()) {
    throw Error(
        "it has {} bytes, but the run's grid of {} needs {}. Start a new run for a new grid.",
        byte_count, grid.shape(), grid.voxel_count() * voxel_bytes());
  }
  if (!std::isfinite(slope) || slope == 0 || !std::isfinite(intercept)) {
    throw Error("its slope is {} and its intercept {}; both must be finite, and the slope not 0.",
                slope, intercept);
  }
}

Image Encoding::decode(const Grid& grid, std::string_view bytes) const {
  validate(grid, bytes.size());
  Image image;
  image.grid = grid;
  image.values.resize(grid.voxel_count());
  switch (type) {
    case Type::int16:
      kernels::widen_signed(reinterpret_cast<const std::int16_t*>(bytes.data()), image.values);
      break;
    case Type::uint16:
      kernels::widen_unsigned(reinterpret_cast<const std::uint16_t*>(bytes.data()), image.values);
      break;
    case Type::float32:
      std::memcpy(image.values.data(), bytes.data(), bytes.size());
      break;
  }
  if (slope != 1 || intercept != 0) image.array() = image.array() * slope + intercept;
  return image;
}

StoredVolume StoredVolume::as_float32(const Image& image) {
  return {.encoding = {.type = Encoding::Type::float32},
          .bytes = {reinterpret_cast<const char*>(image.values.data()),
                    image.values.size() * sizeof(float)}};
}

StoredVolume StoredVolume::as_int16(const Image& image) {
  using Limits = std::numeric_limits<std::int16_t>;
  const Eigen::ArrayX<std::int16_t> rounded =
      image.array().round().max(Limits::min()).min(Limits::max()).cast<std::int16_t>();
  return {.encoding = {.type = Encoding::Type::int16},
          .bytes = {reinterpret_cast<const char*>(rounded.data()),
                    image.values.size() * sizeof(std::int16_t)}};
}

}  // namespace boldloop
