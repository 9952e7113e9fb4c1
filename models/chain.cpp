#include "models/chain.hpp"

#include <cmath>

#include "models/calibration.hpp"
#include "models/minimise.hpp"

namespace boldloop {
namespace {

double chance_to_keep(double step_s, double persistence_s) {
  return persistence_s > 0 ? std::exp(-step_s / persistence_s) : 0;
}

/// One pass along the rows: what each expects from those before it, and believes after its own.
struct Pass {
  Scores expected;
  Scores believed;

  Pass(const Scores& evidence, const Eigen::VectorXd& keep)
      : expected(evidence.rows(), evidence.cols()),
        believed((evidence.colwise() - evidence.rowwise().maxCoeff()).array().exp()) {
    for (Eigen::Index t = 0; t < evidence.rows(); ++t) {
      expected.row(t).setConstant((1 - keep[t]) / static_cast<double>(evidence.cols()));
      if (t > 0) expected.row(t) += keep[t] * believed.row(t - 1);
      believed.row(t).array() *= expected.row(t).array();
      believed.row(t) /= believed.row(t).sum();
    }
  }

  /// From the slope at log(expected) to the slope at the evidence; adds to `by_log_persistence`.
  Scores back(const Scores& slope, const Eigen::VectorXd& keep, double& by_log_persistence) const {
    Scores by_evidence = Scores::Zero(slope.rows(), slope.cols());
    Eigen::RowVectorXd pull;
    for (Eigen::Index t = slope.rows() - 1; t > 0; --t) {
      if (keep[t] == 0) continue;
      pull = (slope.row(t) + by_evidence.row(t)).cwiseQuotient(expected.row(t));
      const double along = pull.dot(believed.row(t - 1));
      by_evidence.row(t - 1) = keep[t] * believed.row(t - 1).array() * (pull.array() - along);
      by_log_persistence -= (along - pull.mean()) * keep[t] * std::log(keep[t]);
    }
    return by_evidence;
  }
};

Scores reversed(const Scores& rows) { return rows.colwise().reverse(); }

}  // namespace

Eigen::VectorXd ForwardFilter::next(const Eigen::VectorXd& evidence, double step_s) {
  if (persistence_s_ == 0) return evidence;
  const double keep = belief_.size() > 0 ? chance_to_keep(step_s, persistence_s_) : 0;
  Eigen::ArrayXd logits = evidence;
  if (keep > 0)
    logits += (keep * belief_.array() + (1 - keep) / static_cast<double>(evidence.size())).log();
  belief_ = to_probabilities(logits, 1);
  return logits - logits.maxCoeff() + std::log(belief_.maxCoeff());
}

void ForwardFilter::settle_on(const Eigen::VectorXd& evidence, double step_s) {
  constexpr double kPersistences = 10;
  constexpr double kMostSteps = 5000;
  const auto steps = std::lround(std::min(kPersistences * persistence_s_ / step_s, kMostSteps));
  for (long step = 0; step <= steps; ++step) next(evidence, step_s);
}

Chain::Chain(const std::vector<double>& steps_s, double persistence_s)
    : forward_(Eigen::VectorXd::Zero(std::ssize(steps_s))), backward_(forward_) {
  for (Eigen::Index t = 1; t < forward_.size(); ++t) {
    forward_[t] = backward_[forward_.size() - t] = chance_to_keep(steps_s[t], persistence_s);
  }
}

Scores Chain::marginals(const Scores& evidence, bool causal) const {
  Scores logits = evidence.array() + Pass(evidence, forward_).expected.array().log();
  if (!causal)
    logits.array() += reversed(Pass(reversed(evidence), backward_).expected).array().log();
  return logits;
}

Chain::Loss Chain::loss(const Scores& evidence, const Labels& labels,
                        const Eigen::VectorXd& weights, bool causal) const {
  Scores slope = marginals(evidence, causal);
  Loss loss{.value = cross_entropy(slope, labels, weights)};
  loss.by_evidence =
      slope + Pass(evidence, forward_).back(slope, forward_, loss.by_log_persistence);
  if (!causal) {
    loss.by_evidence += reversed(Pass(reversed(evidence), backward_)
                                     .back(reversed(slope), backward_, loss.by_log_persistence));
  }
  return loss;
}

}  // namespace boldloop
