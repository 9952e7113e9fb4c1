#pragma once

#include <vector>

#include <Eigen/Core>
#include <Eigen/SparseCore>

namespace boldloop {

/// One sample in each row.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Scores = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
/// One map in each row.
using Maps = Eigen::SparseMatrix<float, Eigen::RowMajor>;
using Indices = std::vector<int>;

/// Class numbers from 0.
using Labels = std::vector<int>;
inline constexpr int kNoLabel = -1;

template <typename Item>
std::vector<Item> pick(const std::vector<Item>& items, const Indices& positions) {
  std::vector<Item> picked;
  picked.reserve(positions.size());
  for (const int position : positions) picked.push_back(items[position]);
  return picked;
}

/// The columns in which any map has weight.
Indices weighted_columns(const Maps& maps);
Maps pick_columns(const Maps& maps, const Indices& columns);

/// Row by row, which is the order of memory.
template <typename Rows>
Eigen::RowVectorXf column_sums(const Eigen::MatrixBase<Rows>& rows) {
  Eigen::RowVectorXf sums = Eigen::RowVectorXf::Zero(rows.cols());
  for (Eigen::Index row = 0; row < rows.rows(); ++row) sums += rows.row(row);
  return sums;
}

// These run in OpenBLAS, on the calling thread.

/// features * features'.
Matrix gram_matrix(const Matrix& features);
/// a * b.
Matrix product(const Matrix& a, const Matrix& b);
/// a * b'.
Matrix product_transposed(const Matrix& a, const Matrix& b);
/// rows * inverse(square), for a symmetric, positive definite `square`.
Matrix divide(Matrix rows, Matrix square);
/// sum += a' * b.
void add_transposed_product(const Eigen::Ref<const Matrix>& a, const Matrix& b, Matrix& sum);

struct Spectrum {
  Eigen::VectorXd values;
  /// One in each row.
  Scores vectors;
};

/// The eigenvalues and eigenvectors of a symmetric matrix.
Spectrum spectrum_of(Scores symmetric);

}  // namespace boldloop
