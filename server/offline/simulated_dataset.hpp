#pragma once

#include <vector>

#include "base/files.hpp"

namespace boldloop {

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
};

/// Writes a BIDS dataset, with its truth under derivatives/truth. The head is repositioned for
/// each session. Returns the runs in order of subject, session and run.
std::vector<Path> simulate_dataset(const Path& folder, const DatasetOptions& options);

}  // namespace boldloop
