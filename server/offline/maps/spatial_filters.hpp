#pragma once

#include <array>
#include <vector>

#include "imaging/image.hpp"
#include "models/matrix.hpp"

namespace boldloop {

/// A small filter: weights at offsets of whole voxels.
struct Filter {
  struct Tap {
    Eigen::Vector3i offset;
    float weight = 0;
  };
  std::vector<Tap> taps;
};

/// Of unit sum. Throws if it would span too many voxels to be quick.
Filter gaussian_filter(const Grid& grid, double fwhm_mm);

/// A centre and six oriented filters, which sum to that Gaussian (Friman et al. 2003).
std::array<Filter, 7> steerable_filters(const Grid& grid, double fwhm_mm);

/// Filtering by each of them and then by its transpose, summed, as one filter. Taps under a
/// thousandth of the largest are dropped.
Filter summed_autocorrelation(const std::array<Filter, 7>& filters);

/// Of a symmetric filter: the half which, added to its own transpose, gives the whole.
Filter half_of(const Filter& symmetric);

/// Applies filters to rows that stand for the voxels of a mask. Outside it, all is zero.
class MaskedGrid {
 public:
  MaskedGrid(const Grid& grid, const VoxelList& mask);

  /// Fills `out` with the filtered rows from `first` on.
  void apply(const Filter& filter, const Matrix& rows, Eigen::Index first, Matrix& out) const;
  [[nodiscard]] Matrix apply(const Filter& filter, const Matrix& rows) const;
  /// rows' * filter(rows), without holding the filtered rows.
  [[nodiscard]] Matrix quadratic_form(const Filter& filter, const Matrix& rows) const;

 private:
  [[nodiscard]] int place_of(const Eigen::Vector3i& index) const {
    return index[0] + padded_[0] * (index[1] + padded_[1] * index[2]);
  }

  Eigen::Vector3i padded_;
  /// On the padded grid: each voxel's row or -1, and each row's voxel.
  Indices rows_;
  Indices places_;
};

}  // namespace boldloop
