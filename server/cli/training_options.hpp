#pragma once

#include "cli/shared_options.hpp"
#include "offline/training.hpp"

namespace boldloop::cli {

/// What `train` and `evaluate` have in common.
struct TrainingArguments {
  std::vector<Path> runs;
  RunOptions reading;
  LabelOptions labels;
  std::string classifier = "svm";
  TrainingOptions options;

  void declare(Command command);
  [[nodiscard]] LabelledRuns load() const { return label_runs(open_runs(runs, reading), labels); }
};

/// The options that fix these settings.
std::string as_options(const Settings& settings);

}  // namespace boldloop::cli
