#include "models/classifiers.hpp"

namespace boldloop {

Fit fit_lda(const Problem& problem, const Hyperparameters& hyper) {
  const Indices rows = problem.labelled();
  const Eigen::VectorXf weights = (problem.balance(rows) / rows.size()).cast<float>();
  Matrix noise = problem.features(rows, Eigen::all);
  Matrix means = Matrix::Zero(problem.class_count, noise.cols());
  for (Eigen::Index i = 0; i < noise.rows(); ++i) {
    means.row(problem.labels[rows[i]]) +=
        weights[i] * static_cast<float>(problem.class_count) * noise.row(i);
  }
  const auto kept = static_cast<float>(1 - hyper.shrinkage);
  for (Eigen::Index i = 0; i < noise.rows(); ++i) {
    noise.row(i) =
        std::sqrt(kept * weights[i]) * (noise.row(i) - means.row(problem.labels[rows[i]]));
  }
  const Eigen::RowVectorXf centre = means.colwise().mean();
  means.rowwise() -= centre;

  // The covariance is noise' * noise + ridge; with more features than samples, use Woodbury.
  const auto ridge = static_cast<float>(hyper.shrinkage / static_cast<double>(noise.cols()));
  const bool wide = noise.cols() > noise.rows();
  Matrix square = wide ? gram_matrix(noise) : gram_matrix(noise.transpose());
  square.diagonal().array() += ridge;
  const Matrix maps =
      wide ? Matrix((means - product(divide(product_transposed(means, noise), square), noise)) /
                    ridge)
           : divide(means, square);
  const Eigen::VectorXf biases = -maps.cwiseProduct((means / 2).rowwise() + centre).rowwise().sum();
  return {.maps = maps.sparseView(), .head = {.biases = biases.cast<double>()}};
}

}  // namespace boldloop
