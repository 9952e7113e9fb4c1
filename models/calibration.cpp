#include "models/calibration.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/roots.hpp>

namespace boldloop {

Eigen::VectorXd to_probabilities(const Eigen::VectorXd& decisions, double sharpness) {
  const Eigen::ArrayXd odds = (sharpness * (decisions.array() - decisions.maxCoeff())).exp();
  return odds / odds.sum();
}

Calibration calibrate(const Scores& decisions, const Labels& labels) {
  const auto classes = static_cast<double>(decisions.cols());
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(decisions.cols());
  for (const int label : labels) counts[label] += 1;

  const Scores shifted = decisions.colwise() - decisions.rowwise().maxCoeff();
  const Eigen::VectorXd weights = (classes * counts(labels)).inverse();
  Eigen::VectorXd targets(shifted.rows());
  for (Eigen::Index row = 0; row < shifted.rows(); ++row) {
    const double doubt = classes / (counts[labels[row]] + classes);
    targets[row] = (1 - doubt) * shifted(row, labels[row]) + doubt * shifted.row(row).mean();
  }
  const auto shares = [&](double sharpness) -> Eigen::VectorXd {
    const Eigen::VectorXd normalisers = (sharpness * shifted.array()).exp().rowwise().sum().log();
    return weights.cwiseProduct(normalisers - sharpness * targets);
  };
  constexpr int kPrecisionBits = 12;
  const auto [best, least] = boost::math::tools::brent_find_minima(
      [&](double log_sharpness) { return shares(std::exp(log_sharpness)).sum(); }, -6.0, 8.0,
      kPrecisionBits);
  return {.sharpness = std::exp(best), .loss = least, .shares = shares(std::exp(best))};
}

double graded_sharpness(const Scores& decisions, const Labels& labels, double calibrated) {
  constexpr double kTypicalProbability = 0.8;
  constexpr int kPrecisionBits = 20;
  const auto excess = [&](double sharpness) {
    std::vector<double> own(labels.size());
    for (int row = 0; row < std::ssize(own); ++row)
      own[row] = to_probabilities(decisions.row(row), sharpness)[labels[row]];
    const auto middle = own.begin() + std::ssize(own) / 2;
    std::ranges::nth_element(own, middle);
    return *middle - kTypicalProbability;
  };
  if (excess(calibrated) <= 0) return calibrated;
  return boost::math::tools::bisect(excess, 0.0, calibrated,
                                    boost::math::tools::eps_tolerance<double>(kPrecisionBits))
      .second;
}

}  // namespace boldloop
