#include "models/networks.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "models/chain.hpp"
#include "models/classifiers.hpp"

namespace boldloop {
namespace {

/// An affine layer within a vector of parameters, with weight decay.
struct Layer {
  Eigen::Index inputs = 0;
  Eigen::Index outputs = 0;
  Eigen::Index start = 0;

  [[nodiscard]] Eigen::Index end() const { return start + (inputs + 1) * outputs; }
  [[nodiscard]] auto weights(const Eigen::VectorXd& all) const {
    return Scores::Map(&all[start], outputs, inputs);
  }
  [[nodiscard]] auto biases(const Eigen::VectorXd& all) const {
    return all.segment(end() - outputs, outputs);
  }

  [[nodiscard]] Scores apply(const Eigen::VectorXd& all, const Matrix& in) const {
    return product_transposed(in, weights(all).cast<float>()).cast<double>().rowwise() +
           biases(all).transpose();
  }

  /// Writes its part of the gradient from the slope at its outputs, and returns its penalty.
  double learn(const Eigen::VectorXd& all, const Matrix& in, const Scores& slope, double cost,
               Eigen::VectorXd& gradient) const {
    Scores::Map(&gradient[start], outputs, inputs) =
        product(slope.transpose().cast<float>(), in).cast<double>() + weights(all) / cost;
    gradient.segment(end() - outputs, outputs) = slope.colwise().sum();
    return weights(all).squaredNorm() / (2 * cost);
  }

  [[nodiscard]] Fit as_fit(const Eigen::VectorXd& all) const {
    return {.maps = weights(all).cast<float>().sparseView(), .head = {.biases = biases(all)}};
  }
};

struct Samples {
  Matrix features;
  Labels labels;
  Eigen::VectorXd weights;

  explicit Samples(const Problem& problem) {
    const Indices rows = problem.labelled();
    features = problem.features(rows, Eigen::all);
    labels = pick(problem.labels, rows);
    weights = problem.balance(rows);
  }
};

/// Beyond these the filter does nothing, or never lets go.
double persistence_of(double logarithm) { return std::exp(std::clamp(logarithm, -3.0, 5.0)); }

}  // namespace

Objective logistic_objective(const Problem& problem, double cost) {
  const Layer layer{problem.features.cols(), problem.class_count};
  return [layer, cost, data = Samples(problem)](const Eigen::VectorXd& all,
                                                Eigen::VectorXd& gradient) {
    Scores slope = layer.apply(all, data.features);
    const double loss = cross_entropy(slope, data.labels, data.weights);
    return loss + layer.learn(all, data.features, slope, cost, gradient);
  };
}

Fit fit_logistic(const Problem& problem, const Hyperparameters& hyper) {
  const Layer layer{problem.features.cols(), problem.class_count};
  return layer.as_fit(
      minimise(logistic_objective(problem, hyper.cost), Eigen::VectorXd::Zero(layer.end()), 100));
}

Objective network_objective(const Problem& problem, double cost) {
  const Layer first{problem.features.cols(), kHiddenUnits};
  const Layer second{kHiddenUnits, problem.class_count, first.end()};
  return [=, data = Samples(problem)](const Eigen::VectorXd& all, Eigen::VectorXd& gradient) {
    const Matrix hidden = first.apply(all, data.features).cast<float>().array().tanh();
    Scores slope = second.apply(all, hidden);
    const double loss = cross_entropy(slope, data.labels, data.weights);
    const Scores inner =
        (slope * second.weights(all)).array() * (1 - hidden.array().square()).cast<double>();
    return loss + second.learn(all, hidden, slope, cost, gradient) +
           first.learn(all, data.features, inner, cost, gradient);
  };
}

Fit fit_network(const Problem& problem, const Hyperparameters& hyper) {
  const Layer first{problem.features.cols(), kHiddenUnits};
  const Layer second{kHiddenUnits, problem.class_count, first.end()};
  std::mt19937_64 random;  // NOLINT(cert-*): training must repeat.
  std::normal_distribution<double> normal(0, 0.3);
  Eigen::VectorXd all = Eigen::VectorXd::Zero(second.end());
  for (double& weight : all.tail(second.end() - second.start)) weight = normal(random);
  all = minimise(network_objective(problem, hyper.cost), all, 150);
  Fit fit = first.as_fit(all);
  fit.head.activation = Head::Activation::tanh;
  fit.head.mixing = second.weights(all);
  fit.head.mixing_biases = second.biases(all);
  return fit;
}

Objective crf_objective(const Problem& problem, const Hyperparameters& hyper, bool causal) {
  const Layer layer{problem.features.cols(), problem.class_count};
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(problem.features.rows());
  weights(problem.labelled()) = problem.balance(problem.labelled());
  return [=, &problem](const Eigen::VectorXd& all, Eigen::VectorXd& gradient) {
    const double logarithm = all[layer.end()];
    const Chain chain(problem.steps_s, hyper.persistence_s.value_or(persistence_of(logarithm)));
    const Chain::Loss loss =
        chain.loss(layer.apply(all, problem.features), problem.labels, weights, causal);
    const bool free = !hyper.persistence_s && persistence_of(logarithm) == std::exp(logarithm);
    gradient[layer.end()] = free ? loss.by_log_persistence : 0;
    return loss.value + layer.learn(all, problem.features, loss.by_evidence, hyper.cost, gradient);
  };
}

Fit fit_crf(const Problem& problem, const Hyperparameters& hyper) {
  const Layer layer{problem.features.cols(), problem.class_count};
  Eigen::VectorXd all = Eigen::VectorXd::Zero(layer.end() + 1);
  all[layer.end()] = 1;
  // First on the full marginals, then on those that a live run can have.
  for (const bool causal : {false, true})
    all = minimise(crf_objective(problem, hyper, causal), all, 25);
  Fit fit = layer.as_fit(all);
  fit.persistence_s = hyper.persistence_s.value_or(persistence_of(all[layer.end()]));
  return fit;
}

}  // namespace boldloop
