#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace boldloop {

/// The bytes of a PNG file, from rows of red, green and blue.
std::string encode_png(const std::vector<std::uint8_t>& rgb, int width);

/// Whether a pixel belongs to the small L that marks a picture's left side.
inline bool is_side_mark(int x, int y) {
  return x >= 4 && y >= 4 && y < 16 && (x < 6 || (x < 12 && y >= 14));
}

/// For a page that holds its own pictures.
std::string png_data_url(const std::string& png);

}  // namespace boldloop
