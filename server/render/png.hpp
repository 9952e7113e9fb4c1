#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace boldloop {

/// The bytes of a PNG file, from rows of red, green and blue.
std::string encode_png(const std::vector<std::uint8_t>& rgb, int width);

/// For a page that holds its own pictures.
std::string png_data_url(const std::string& png);

}  // namespace boldloop
