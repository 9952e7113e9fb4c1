#pragma once

#include <vector>

#include "base/files.hpp"
#include "boldloop/v1/study.pb.h"
#include "store/events.hpp"

namespace boldloop {

struct SimulatedTask {
  std::string name = "localiser";
  /// If set, they replace the dataset's.
  std::optional<int> volumes;
  std::optional<std::vector<Event>> events;
};

struct DatasetOptions {
  int subjects = 1;
  int sessions = 2;
  int runs = 2;
  int volumes = 150;
  int seed = 1;
  double repetition_time_s = 2;
  /// Warped heads from two types of scanner; see SimulatedPerson.
  bool cohort = false;
  bool lesions = false;
  /// Each session has `runs` of each.
  std::vector<SimulatedTask> tasks{{}};
};

/// Writes a BIDS dataset, with its truth under derivatives/truth. The head is repositioned for
/// each session. Returns the runs in order of subject, session, task and run.
std::vector<Path> simulate_dataset(const Path& folder, const DatasetOptions& options);

/// One for each protocol without markers. A condition drives the simulated pattern of its name, or
/// that of its place among the model's classes. Regulation drives its class's, or else the first.
std::vector<SimulatedTask> tasks_of(const v1::Study& study);

}  // namespace boldloop
