#pragma once

#include <string>
#include <vector>

#include "models/confusion.hpp"
#include "offline/training.hpp"

namespace boldloop {

struct FoldResult {
  /// The run's file name, or which blocks of the only run.
  std::string held_out;
  Validation chosen;
  Confusion confusion;
};

struct Evaluation {
  /// "run", or "blocks" if there is only one run.
  std::string left_out;
  std::vector<FoldResult> folds;
  Confusion pooled;
  /// The pooled balanced accuracy for each shuffle of the blocks.
  std::vector<double> shuffled_accuracies;
};

/// Leaves one run out, and decodes it as a session would. Reference, mask, scales and settings all
/// come from the other runs. Shuffles select voxels and fit again, at each fold's settings.
Evaluation evaluate(const LabelledRuns& data, const TrainingOptions& options, int permutations);

}  // namespace boldloop
