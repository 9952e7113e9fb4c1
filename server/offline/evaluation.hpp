#pragma once

#include <string>
#include <vector>

#include "models/metrics.hpp"
#include "offline/training.hpp"

namespace boldloop {

struct FoldResult {
  /// The run's name, or which blocks of the only run.
  std::string held_out;
  Settings settings;
  Outcomes outcomes;
};

struct ClassifierResult {
  std::string name;
  std::vector<FoldResult> folds;
  /// The pooled balanced accuracy for each shuffle of the blocks.
  std::vector<double> shuffled_accuracies;
  /// The last fold's.
  std::shared_ptr<const Model> model;

  [[nodiscard]] Outcomes pooled() const;
};

struct Evaluation {
  /// "run", or "blocks" if there is only one run.
  std::string left_out;
  std::vector<ClassifierResult> classifiers;
  /// Of a classifier that sees nothing but head motion, on the same folds.
  Outcomes motion_only;
};

/// Leaves one run out, and decodes it as a session would. Reference, mask, scales and settings all
/// come from the other runs. Shuffles select voxels and fit again, at each fold's settings.
Evaluation evaluate(const LabelledRuns& data, const std::vector<std::string>& classifiers,
                    const TrainingOptions& options, int permutations);

}  // namespace boldloop
