#include "scanner/scanner_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"

namespace boldloop {

std::string Series::run_prefix() const {
  return fmt::format("series-{}-{:.8}-", number, hash_hex(key));
}

int count_of(double number) { return static_cast<int>(std::clamp(number, 0.0, 1e9)); }

std::string study_token(std::string_view identity) {
  return identity.empty() ? "" : hash_hex(identity).substr(0, 16);
}

Grid slice_grid(int columns, int rows, const Vec3& first_pixel, const Vec3& column_step,
                const Vec3& row_step, const Vec3& slice_step) {
  Grid grid{.size = {columns, rows, 1}};
  grid.index_to_world.affine() << column_step, row_step, slice_step, first_pixel;
  grid.index_to_world.prescale(Vec3(-1, -1, 1));
  try {
    grid.validate();
  } catch (const Error& error) {
    throw Unusable("{}", error.what());
  }
  return grid;
}

std::vector<Slice> cut_tiles(std::string_view picture, int tiles_across, int count,
                             const Slice& first) {
  const std::size_t rows = first.grid.size[1];
  const std::size_t row_bytes = first.grid.size[0] * first.pixels.encoding.voxel_bytes();
  const std::size_t across = tiles_across;
  if (count < 1 || count > Grid::kMaxSize ||
      picture.size() < (count + across - 1) / across * across * rows * row_bytes) {
    throw Unusable("its picture does not hold {} slices of {}.", count, first.grid.shape());
  }
  std::vector<Slice> slices(count, first);
  for (std::size_t k = 0; k < slices.size(); ++k) {
    slices[k].grid.index_to_world.translate(Vec3(0, 0, static_cast<double>(k)));
    std::string& bytes = slices[k].pixels.bytes;
    bytes.reserve(rows * row_bytes);
    for (std::size_t row = 0; row < rows; ++row) {
      bytes +=
          picture.substr(((k / across * rows + row) * across + k % across) * row_bytes, row_bytes);
    }
  }
  return slices;
}

int tiles_across(int count) { return static_cast<int>(std::ceil(std::sqrt(std::max(count, 1)))); }

std::size_t zero_tail(std::string_view bytes) {
  return bytes.size() - (bytes.find_last_not_of('\0') + 1);
}

}  // namespace boldloop
