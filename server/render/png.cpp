#include "render/png.hpp"

#include <png.h>
#include <sodium.h>

#include "base/error.hpp"

namespace boldloop {

std::string encode_png(const std::vector<std::uint8_t>& rgb, int width) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(rgb.size() / 3 / width),
                  .format = PNG_FORMAT_RGB,
                  .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&image, png.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
    throw Error("cannot draw a picture of {} x {} pixels: {}.", image.width, image.height,
                std::data(image.message));
  }
  png.resize(size);
  return png;
}

std::string png_data_url(const std::string& png) {
  constexpr int kVariant = sodium_base64_VARIANT_ORIGINAL;
  std::string text(sodium_base64_encoded_len(png.size(), kVariant), '\0');
  return std::string("data:image/png;base64,") +
         sodium_bin2base64(text.data(), text.size(),
                           reinterpret_cast<const unsigned char*>(png.data()), png.size(),
                           kVariant);
}

}  // namespace boldloop
