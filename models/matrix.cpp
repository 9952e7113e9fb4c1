#include "models/matrix.hpp"

#include <algorithm>
#include <stdexcept>

#include <cblas.h>
#include <f77blas.h>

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

Matrix divide(Matrix rows, Matrix square) {
  use_one_thread();
  char triangle = 'U';
  int order = size(square.rows());
  int status = 0;
  spotrf_(&triangle, &order, square.data(), &order, &status);
  if (status != 0) throw std::runtime_error("a covariance matrix is singular. Raise --shrinkage.");
  for (const auto step : {CblasTrans, CblasNoTrans}) {
    cblas_strsm(CblasRowMajor, CblasRight, CblasLower, step, CblasNonUnit, size(rows.rows()), order,
                1, square.data(), order, rows.data(), order);
  }
  return rows;
}

}  // namespace boldloop
