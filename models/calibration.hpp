#pragma once

#include "models/matrix.hpp"

namespace boldloop {

/// The softmax of sharpness times the decisions, so the likeliest class is always the decoded one.
Eigen::VectorXd to_probabilities(const Eigen::VectorXd& decisions, double sharpness);

struct Calibration {
  double sharpness = 0;
  /// Mean cross-entropy at that sharpness, with every class counting equally.
  double loss = 0;
  /// Each sample's share of the loss.
  Eigen::VectorXd shares;
};

/// Temperature scaling (Guo et al. 2017) on held-out decisions. Targets are softened as Platt
/// (1999) does, so that a small, perfectly separated sample does not yield certainty.
Calibration calibrate(const Scores& decisions, const Labels& labels);

/// A good classifier's calibrated probability is near 1 for most volumes, which leaves feedback no
/// room to rise. This is the sharpness at which the median volume has 0.8 for its own class, or the
/// `calibrated` one if that is lower.
double graded_sharpness(const Scores& decisions, const Labels& labels, double calibrated);

}  // namespace boldloop
