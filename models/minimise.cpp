#include "models/minimise.hpp"

#include <cmath>

#include <lbfgs.h>

namespace boldloop {

Eigen::VectorXd minimise(Objective objective, Eigen::VectorXd start, int max_iterations) {
  const auto evaluate = [](void* instance, const double* at, double* slope, int count, double) {
    Eigen::VectorXd gradient(count);
    const double loss =
        (*static_cast<Objective*>(instance))(Eigen::VectorXd::Map(at, count), gradient);
    Eigen::VectorXd::Map(slope, count) = gradient;
    return loss;
  };
  lbfgs_parameter_t settings;
  lbfgs_parameter_init(&settings);
  settings.max_iterations = max_iterations;
  settings.max_linesearch = 10;
  settings.past = 3;
  settings.delta = 1e-4;
  lbfgs(static_cast<int>(start.size()), start.data(), nullptr, evaluate, nullptr, &objective,
        &settings);
  return start;
}

double cross_entropy(Scores& logits, const Labels& labels, const Eigen::VectorXd& weights) {
  double loss = 0;
  for (Eigen::Index i = 0; i < logits.rows(); ++i) {
    auto row = logits.row(i).array();
    if (labels[i] == kNoLabel) {
      row = 0;
      continue;
    }
    row -= row.maxCoeff();
    const double own = row[labels[i]];
    row = row.exp();
    const double total = row.sum();
    loss += weights[i] * (std::log(total) - own);
    row *= weights[i] / total;
    row[labels[i]] -= weights[i];
  }
  return loss;
}

}  // namespace boldloop
