#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// Follows a state that persists. Over a step of t seconds it is kept with the chance
/// exp(-t / persistence), and else drawn afresh from all classes alike. No class is likelier to
/// follow another, so the order of blocks cannot be learned.
class ForwardFilter {
 public:
  explicit ForwardFilter(double persistence_s) : persistence_s_(persistence_s) {}

  /// Log-probabilities given this evidence (logits) and all before. An infinite step starts anew.
  /// Without persistence, the evidence itself.
  Eigen::VectorXd next(const Eigen::VectorXd& evidence, double step_s);
  /// Puts the filter where it ends up if this evidence comes at every step for a long time.
  void settle_on(const Eigen::VectorXd& evidence, double step_s);

 private:
  double persistence_s_;
  Eigen::VectorXd belief_;
};

/// The same model over a whole sequence. On a chain, tree-reweighted inference is exact, and is
/// this forward and backward pass.
class Chain {
 public:
  struct Loss {
    double value = 0;
    Scores by_evidence;
    double by_log_persistence = 0;
  };

  Chain(const std::vector<double>& steps_s, double persistence_s);

  /// The logits of each row's marginal, given the earlier rows or all.
  [[nodiscard]] Scores marginals(const Scores& evidence, bool causal) const;
  /// Their weighted cross-entropy, with its exact gradient.
  [[nodiscard]] Loss loss(const Scores& evidence, const Labels& labels,
                          const Eigen::VectorXd& weights, bool causal) const;

 private:
  /// The chance of keeping the state on the way into each row.
  Eigen::VectorXd forward_;
  /// The same for the sequence reversed.
  Eigen::VectorXd backward_;
};

}  // namespace boldloop
