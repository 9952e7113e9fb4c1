#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// The scores that a voxel must exceed at one error rate, on the positive side. Infinite if none
/// can.
struct Thresholds {
  double uncorrected = 0;
  /// Benjamini and Hochberg (1995).
  double fdr = 0;
  double fwe = 0;
};

/// Family-wise by Bonferroni.
Thresholds normal_thresholds(const Eigen::ArrayXf& z, double alpha);

/// From the maps of surrogate regressors, a column for each. A map's negative is as likely as the
/// map itself. Family-wise by the maps' maxima.
Thresholds surrogate_thresholds(const Eigen::ArrayXf& scores, const Matrix& surrogates,
                                double alpha);

}  // namespace boldloop
