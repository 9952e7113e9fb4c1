#include "offline/maps/local_methods.hpp"

#include <Eigen/Cholesky>

#include "base/parallel.hpp"

namespace boldloop {
namespace {

Eigen::RowVectorXf plain_correlation(LocalGram gram, const LocalProducts& products) {
  gram.diagonal().array() += 1e-6F * gram.trace();  // In one slice, filters repeat each other.
  const LocalProducts weights = gram.ldlt().solve(products);
  return weights.cwiseProduct(products).colwise().sum().array().max(0).sqrt() *
         products.colwise().sum().array().sign();
}

Eigen::RowVectorXf constrained_correlation(const LocalGram& gram, const LocalProducts& products) {
  // The constraint's cone is spanned by the centre, and by the centre plus each of the others.
  LocalGram edges = LocalGram::Identity();
  edges.col(0).setOnes();
  const LocalGram edge_gram = edges * gram * edges.transpose();
  const LocalProducts edge_products = edges * products;
  const Eigen::RowVectorXf positive = best_nonnegative_correlation(edge_gram, edge_products);
  const Eigen::RowVectorXf negative = best_nonnegative_correlation(edge_gram, -edge_products);
  return (positive.array() >= negative.array()).select(positive, -negative);
}

}  // namespace

Eigen::RowVectorXf best_nonnegative_correlation(const LocalGram& gram,
                                                const LocalProducts& products) {
  // Non-negative least squares by coordinate descent, on all columns at once.
  constexpr int kSweeps = 30;
  LocalProducts weights = LocalProducts::Zero(7, products.cols());
  LocalProducts slopes = products;
  Eigen::RowVectorXf change(products.cols());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (int i = 6; i >= 0; --i) {
      change = (slopes.row(i) / gram(i, i)).cwiseMax(-weights.row(i));
      weights.row(i) += change;
      for (int j = 0; j < 7; ++j) slopes.row(j) -= gram(j, i) * change;
    }
  }
  const Eigen::RowVectorXf squares = weights.cwiseProduct(products - slopes).colwise().sum();
  return weights.cwiseProduct(products).colwise().sum().array() /
         squares.array().max(1e-30F).sqrt();
}

Matrix smoothed_correlation(const Series& series, const MaskedGrid& grid, const Filter& smoothing) {
  const Matrix smoothed = grid.apply(smoothing, series.voxels);
  const Eigen::ArrayXf sizes = smoothed.rowwise().norm().array().max(1e-20F);
  return product_transposed(smoothed, series.regressors).array().colwise() / sizes;
}

Matrix local_cca(const Series& series, const MaskedGrid& grid, const std::array<Filter, 7>& filters,
                 bool constrained) {
  constexpr Eigen::Index kBlock = 128;
  const Matrix raw_products = product_transposed(series.voxels, series.regressors);
  Matrix scores = Matrix::Zero(raw_products.rows(), raw_products.cols());
  parallel_blocks(scores.rows(), kBlock, [&](Eigen::Index first, Eigen::Index count) {
    std::vector filtered(7, Matrix(count, series.voxels.cols()));
    std::vector products(7, Matrix(count, scores.cols()));
    for (int i = 0; i < 7; ++i) {
      grid.apply(filters[i], series.voxels, first, filtered[i]);
      grid.apply(filters[i], raw_products, first, products[i]);
    }
    LocalGram gram;
    LocalProducts own(7, scores.cols());
    for (Eigen::Index voxel = 0; voxel < count; ++voxel) {
      for (int i = 0; i < 7; ++i) {
        own.row(i) = products[i].row(voxel);
        for (int j = 0; j <= i; ++j)
          gram(i, j) = gram(j, i) = filtered[i].row(voxel).dot(filtered[j].row(voxel));
      }
      if (gram(0, 0) <= 0) continue;
      scores.row(first + voxel) =
          constrained ? constrained_correlation(gram, own) : plain_correlation(gram, own);
    }
  });
  return scores;
}

}  // namespace boldloop
