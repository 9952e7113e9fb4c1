#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <Eigen/Core>

/// What all pictures share. A colour is red, green and blue, each from 0 to 1.
namespace boldloop {

/// Appends it as `encode_png` takes it.
inline void add_pixel(const Eigen::Array3f& colour, std::vector<std::uint8_t>& rgb) {
  for (const float channel : colour) rgb.push_back(static_cast<std::uint8_t>(255 * channel));
}

/// A grey from 0 to 1 under a weight from -1 to 1. Positive is warm, negative cool.
inline Eigen::Array3f tinted(float grey, float weight) {
  const float strength = std::min(std::abs(weight), 1.0F);
  const float opacity = std::min(3 * strength, 1.0F);
  const Eigen::Array3f warm(1, 0.8F * strength, 0);
  return (1 - opacity) * grey + opacity * (weight > 0 ? warm : Eigen::Array3f(warm.reverse()));
}

/// Whether a pixel belongs to the small L that marks a picture's left side.
inline bool is_side_mark(int x, int y) {
  return x >= 4 && y >= 4 && y < 16 && (x < 6 || (x < 12 && y >= 14));
}

}  // namespace boldloop
