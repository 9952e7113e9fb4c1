#pragma once

#include <string>
#include <vector>

#include "feedback/plan.hpp"
#include "models/matrix.hpp"
#include "store/events.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

struct LabelOptions {
  /// One for each run, or one for all. If empty, they are found by BIDS rules. Files that end in
  /// .1D are 3dsvm label files.
  std::vector<Path> events_files;
  std::string column = "trial_type";
  /// The column holds a continuous target, not classes.
  bool continuous = false;
  /// If empty, every label that occurs, in alphabetical order. "a+b" merges two labels.
  std::vector<std::string> classes;
  /// The class of volumes that no event covers. If empty, such volumes are left out, unless
  /// `classes` has "rest" and no event has that label.
  std::string rest;
  /// By default 4 s. 3dsvm's label files have none.
  std::optional<double> delay_s;
  /// If set, a run whose events cannot be used is left out and reported here, and costs no other.
  std::function<void(const RecordedRun&, const std::string& why)> on_bad_run;
};

struct LabelledRuns {
  std::vector<std::string> classes;
  std::vector<RecordedRun> runs;
  /// For each run, a class or kNoLabel for each volume number.
  std::vector<Labels> labels;
  /// For each run: how a study would run it. Only the times of its events are in that.
  std::vector<Plan> plans;
  double delay_s = 0;
  /// In regression, where the classes are mere bins: what is predicted, and its values like
  /// `labels`.
  std::string target_name;
  std::vector<std::vector<double>> targets;
};

struct RunEvents {
  /// Every label that occurs, in alphabetical order.
  std::vector<std::string> labels;
  std::vector<std::vector<Event>> of_run;
};

/// Finds, reads and checks the events as `label_runs` does.
RunEvents read_run_events(const std::vector<RecordedRun>& runs, const LabelOptions& options);

/// Volume i has the label of the event that covers i * TR - delay, onset included and end excluded.
/// Labels are compared without regard to letter case. Every class is sure to have volumes.
LabelledRuns label_runs(std::vector<RecordedRun> runs, const LabelOptions& options);

}  // namespace boldloop
