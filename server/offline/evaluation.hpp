#pragma once

#include <string>
#include <vector>

#include "models/metrics.hpp"
#include "offline/strategies.hpp"

namespace boldloop {

struct FoldResult {
  /// The run, session or person, or which blocks of the only run.
  std::string held_out;
  /// Without a schedule.
  Settings settings;
  Outcomes outcomes;
  /// The same in a study. The settings are those above if the model has no fit for a schedule.
  Settings study_settings;
  Outcomes study_outcomes;
  /// From the new scan's first steady volume to its first decision, without waiting for volumes.
  double seconds = 0;
  std::optional<double> alpha_correlation;
};

struct ClassifierResult {
  std::string name;
  Strategy strategy = Strategy::move_model;
  std::vector<FoldResult> folds;
  /// The pooled balanced accuracy for each shuffle of the blocks.
  std::vector<double> shuffled_accuracies;
  /// The last fold's.
  std::shared_ptr<const Model> model;

  [[nodiscard]] Outcomes pooled(Outcomes FoldResult::* which) const;
};

struct Evaluation {
  /// "subject", "session", "run", or "blocks" if there is only one run.
  std::string left_out;
  /// Each classifier by each strategy.
  std::vector<ClassifierResult> classifiers;
  /// Of a classifier that sees nothing but head motion, on the same folds.
  Outcomes motion_only;
};

struct EvaluationOptions {
  std::vector<std::string> classifiers;
  std::vector<Strategy> strategies{Strategy::move_model};
  /// For Strategy::in_template.
  Path template_file;
  bool by_session = false;
  /// Only with the first of the strategies, which must move the model.
  int permutations = 0;
};

/// Leaves one run or session out, and decodes it as the daemon would, without a schedule and in a
/// study. Reference, mask, scales and settings all come from the rest. Shuffles select voxels and
/// fit again, at each fold's settings, and are decoded without a schedule.
Evaluation evaluate(const LabelledRuns& data, const TrainingOptions& training,
                    const EvaluationOptions& options);

}  // namespace boldloop
