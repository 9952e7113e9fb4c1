#pragma once

#include <array>

#include "models/confusion.hpp"

namespace boldloop {

/// One labelled, held-out volume.
struct Outcome {
  int truth = 0;
  /// kNoLabel, with no probabilities, if the volume had no decision.
  int decoded = kNoLabel;
  Eigen::VectorXd probabilities;
  int run = 0;
  /// Within the run.
  int block = 0;
  /// In regression; `value` is not a number if there was none.
  double target = 0;
  double value = 0;
};

/// In order of time, so that each block's outcomes stand together.
using Outcomes = std::vector<Outcome>;

Confusion confusion_of(const Outcomes& outcomes, int class_count);

/// The 95% interval of balanced accuracy, from drawing each class's blocks again with replacement.
std::array<double, 2> bootstrap_interval(const Outcomes& outcomes, int class_count);

/// How often the same decisions score as well against labels shuffled among each run's blocks.
double permutation_p_value(const Outcomes& outcomes, int class_count);

struct Roc {
  /// False and true positive rates, from (0, 0) to (1, 1).
  std::vector<std::array<double, 2>> points;
  double area = 0;
};

/// One class against all others. A volume without a decision ranks where it does most harm.
Roc roc_of(const Outcomes& outcomes, int label);

/// The mean number of a block's volumes before its first right decision.
double mean_lag_volumes(const Outcomes& outcomes);

struct RegressionScore {
  double correlation = 0;
  double rms_error = 0;
};

/// Over the volumes that had a value.
RegressionScore regression_score(const Outcomes& outcomes);

}  // namespace boldloop
