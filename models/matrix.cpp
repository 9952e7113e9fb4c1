#include "models/matrix.hpp"

#include <cblas.h>

namespace boldloop {

Matrix gram_matrix(const Matrix& features) {
  // Our own threads share out the work, and results must not depend on the number of cores.
  [[maybe_unused]] static const bool single_threaded = (openblas_set_num_threads(1), true);
  const auto rows = static_cast<int>(features.rows());
  Matrix gram(rows, rows);
  cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, rows, static_cast<int>(features.cols()), 1,
              features.data(), static_cast<int>(features.outerStride()), 0, gram.data(), rows);
  gram.triangularView<Eigen::StrictlyUpper>() = gram.transpose();
  return gram;
}

}  // namespace boldloop
