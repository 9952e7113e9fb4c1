#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// The inner loops of the live path, compiled for several instruction sets and chosen at run time.
namespace boldloop::kernels {

struct Sampling {
  const float* image = nullptr;
  std::array<int, 3> size{};
  /// Three rows of the matrix from a point to a continuous voxel index.
  std::array<float, 12> to_index{};
  std::array<const float*, 3> points{};
  std::size_t count = 0;
  float* values = nullptr;
  /// Optional: 1 within the outer voxel centres, falling to 0 at the outer faces.
  float* inside = nullptr;
};

/// Trilinear interpolation. A point outside the image takes the value at the nearest edge.
void sample(const Sampling& job);

/// out[i] is the sum over t of weights[t] * rows[t][i].
void weighted_sum(std::span<const float* const> rows, std::span<const float> weights,
                  std::span<float> out);

double dot(std::span<const float> a, const float* b);

/// Not finite if any value is not.
double sum(std::span<const float> values);

void widen_signed(const std::int16_t* in, std::span<float> out);
void widen_unsigned(const std::uint16_t* in, std::span<float> out);

}  // namespace boldloop::kernels
