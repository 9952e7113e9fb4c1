#include "models/matrix.hpp"

#include <cblas.h>

namespace boldloop {

void add_gram(const Eigen::Ref<const Matrix>& features, Matrix& gram) {
  // Our own threads share out the work, and results must not depend on the number of cores.
  [[maybe_unused]] static const bool single_threaded = (openblas_set_num_threads(1), true);
  const auto rows = static_cast<int>(features.rows());
  cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, rows, static_cast<int>(features.cols()), 1,
              features.data(), static_cast<int>(features.outerStride()), 1, gram.data(), rows);
  gram.triangularView<Eigen::StrictlyUpper>() = gram.transpose();
}

}  // namespace boldloop
