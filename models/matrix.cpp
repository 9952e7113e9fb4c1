#include "models/matrix.hpp"

#include <algorithm>
#include <stdexcept>

#include <cblas.h>
#include <lapacke.h>

namespace boldloop {
namespace {

/// Our own threads share out the work, and results must not depend on the number of cores.
void use_one_thread() {
  [[maybe_unused]] static const bool done = (openblas_set_num_threads(1), true);
}

int size(Eigen::Index count) { return static_cast<int>(count); }
int stride(const Matrix& matrix) { return std::max(size(matrix.cols()), 1); }

Matrix multiply(const Matrix& a, const Matrix& b, bool transposed) {
  use_one_thread();
  Matrix result(a.rows(), transposed ? b.rows() : b.cols());
  cblas_sgemm(CblasRowMajor, CblasNoTrans, transposed ? CblasTrans : CblasNoTrans,
              size(result.rows()), size(result.cols()), size(a.cols()), 1, a.data(), stride(a),
              b.data(), stride(b), 0, result.data(), stride(result));
  return result;
}

}  // namespace

Indices weighted_columns(const Maps& maps) {
  const Eigen::RowVectorXf sizes = Eigen::RowVectorXf::Ones(maps.rows()) * maps.cwiseAbs();
  Indices used;
  for (int i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > 0) used.push_back(i);
  }
  return used;
}

Maps pick_columns(const Maps& maps, const Indices& columns) {
  Maps selection(std::ssize(columns), maps.cols());
  selection.reserve(Eigen::VectorXi::Ones(std::ssize(columns)));
  for (int i = 0; i < std::ssize(columns); ++i) selection.insert(i, columns[i]) = 1;
  return maps * selection.transpose();
}

Matrix gram_matrix(const Matrix& features) {
  use_one_thread();
  Matrix gram(features.rows(), features.rows());
  cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, size(gram.rows()), size(features.cols()), 1,
              features.data(), stride(features), 0, gram.data(), stride(gram));
  gram.triangularView<Eigen::StrictlyUpper>() = gram.transpose();
  return gram;
}

Matrix product(const Matrix& a, const Matrix& b) { return multiply(a, b, false); }

Matrix product_transposed(const Matrix& a, const Matrix& b) { return multiply(a, b, true); }

void add_transposed_product(const Eigen::Ref<const Matrix>& a, const Matrix& b, Matrix& sum) {
  use_one_thread();
  cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, size(sum.rows()), size(sum.cols()),
              size(a.rows()), 1, a.data(), size(a.outerStride()), b.data(), stride(b), 1,
              sum.data(), stride(sum));
}

Spectrum spectrum_of(Scores symmetric) {
  use_one_thread();
  const int order = size(symmetric.rows());
  Eigen::VectorXd values(order);
  if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', order, symmetric.data(), order, values.data()) !=
      0) {
    throw std::runtime_error(
        "a kernel matrix holds values that are not numbers. Check its parameters.");
  }
  return {std::move(values), std::move(symmetric)};
}

Matrix divide(Matrix rows, Matrix square) {
  use_one_thread();
  const int order = size(square.rows());
  const int status = LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', order, square.data(), order);
  if (status != 0) throw std::runtime_error("a covariance matrix is singular. Raise --shrinkage.");
  for (const auto step : {CblasTrans, CblasNoTrans}) {
    cblas_strsm(CblasRowMajor, CblasRight, CblasLower, step, CblasNonUnit, size(rows.rows()), order,
                1, square.data(), order, rows.data(), order);
  }
  return rows;
}

}  // namespace boldloop
