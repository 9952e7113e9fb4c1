#pragma once

#include "cli/shared_options.hpp"
#include "offline/training.hpp"

namespace boldloop::cli {

/// What `train` and `evaluate` have in common.
struct TrainingArguments {
  std::vector<Path> runs;
  RunOptions reading;
  LabelOptions labels;
  std::vector<std::string> classifiers;
  std::string target;
  TrainingOptions options;

  void declare(Command command);
  /// The classifiers asked for, checked.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] LabelledRuns load() const;
};

}  // namespace boldloop::cli
