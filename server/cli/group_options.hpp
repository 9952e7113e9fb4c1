#pragma once

#include "cli/training_options.hpp"
#include "offline/group/database.hpp"

namespace boldloop::cli {

/// What `group` and `evaluate` take about a database of people.
struct GroupArguments {
  CohortOptions cohort;
  DatabaseOptions database;
  std::string freedom = "nonlinear";
  std::string executor = "local";
  Path report;

  void declare(Command command);
  /// Whether any option is set that makes sense only for several people.
  [[nodiscard]] bool is_used() const;
  /// The inputs as datasets.
  [[nodiscard]] Cohort read(const TrainingArguments& training) const;
  /// Also writes the report.
  [[nodiscard]] Database prepare(Cohort people, const TrainingArguments& training) const;
};

/// A line for each person or run that is left out.
void print_exclusions(const Cohort& cohort);

}  // namespace boldloop::cli
