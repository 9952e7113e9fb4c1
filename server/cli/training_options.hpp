#pragma once

#include "cli/shared_options.hpp"
#include "offline/training.hpp"

namespace boldloop::cli {

/// What `train`, `group` and `evaluate` have in common.
struct TrainingArguments {
  std::vector<Path> inputs;
  RunListOptions reading;
  LabelOptions labels;
  std::vector<std::string> classifiers;
  std::string target;
  Path base;
  TrainingOptions options;
  bool with_feedback = false;
  bool force = false;

  /// What every model takes.
  void declare_shared(Command command);
  /// What only one person's model takes.
  void declare_individual(Command command);

  /// The classifiers asked for, checked.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::string only_name() const;
  [[nodiscard]] LabelOptions label_options() const;
  /// Reads the base model, and takes from it what the options leave open.
  [[nodiscard]] TrainingArguments resolved() const;
  /// The inputs as runs.
  [[nodiscard]] LabelledRuns load() const;
};

}  // namespace boldloop::cli
