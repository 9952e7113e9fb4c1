#pragma once

#include "offline/maps/series.hpp"
#include "offline/maps/spatial_filters.hpp"

/// Each returns a row for each voxel, and a column for each regressor.
namespace boldloop {

/// The correlation of each smoothed voxel with the regressor.
Matrix smoothed_correlation(const Series& series, const MaskedGrid& grid, const Filter& smoothing);

/// The multiple correlation of each voxel's seven filtered series with the regressor. Its sign is
/// that of their sum's. If `constrained`, no weight is negative and the centre's is at least the
/// others' sum (Cordes et al. 2012); the sign is then that of the better fit.
Matrix local_cca(const Series& series, const MaskedGrid& grid, const std::array<Filter, 7>& filters,
                 bool constrained);

using LocalGram = Eigen::Matrix<float, 7, 7>;
using LocalProducts = Eigen::Matrix<float, 7, Eigen::Dynamic, Eigen::RowMajor>;

/// For each column b of `products`: the largest a'b / sqrt(a' gram a) over weights a >= 0.
Eigen::RowVectorXf best_nonnegative_correlation(const LocalGram& gram,
                                                const LocalProducts& products);

}  // namespace boldloop
