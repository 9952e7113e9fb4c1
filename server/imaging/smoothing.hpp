#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "imaging/image.hpp"

namespace boldloop {

inline constexpr double kFwhmPerSigma = 2.354820045;

/// A separable, symmetric blur.
class Blur {
 public:
  /// What lies beyond the grid. With `zero` the blur is its own transpose.
  enum class Edge : std::uint8_t { zero, repeat };

  static Blur gaussian(const Grid& grid, double sigma_mm, Edge edge);
  /// Weights of 1/4, 1/2, 1/4 along each axis: the cheapest blur that steadies gradients.
  static Blur binomial() { return with_taps({0.25F, 0.5F, 0.25F}); }
  /// An odd number of them, along each axis.
  static Blur with_taps(const std::vector<float>& taps);

  /// `out` must be another image than `in`. Its memory is reused.
  void apply(const Image& in, Image& out) const;
  [[nodiscard]] Image operator()(const Image& in) const;

 private:
  /// Where a tap at `index` reads along an axis of `size`, or -1 where it reads zero.
  [[nodiscard]] int source(int index, int size) const;
  void blur_rows(const float* slice, int width, int height, float* out) const;

  std::array<std::vector<float>, 3> taps_;
  Edge edge_ = Edge::repeat;
};

/// The Gaussian mean around each voxel, of the voxels that have weight.
Image weighted_blur(Image image, const Image& weights, double sigma_mm);

/// The mean of each 2 x 2 x 2 voxels; an odd last slice is dropped. `out`'s memory is reused.
void halve(const Image& in, Image& out);

}  // namespace boldloop
