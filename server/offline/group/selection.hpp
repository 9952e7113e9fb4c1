#pragma once

#include "offline/group/cohort.hpp"

namespace boldloop {

struct SelectedPerson {
  /// Absolute.
  Path dataset;
  /// The name of their folder, and their name in the cohort.
  std::string id;
  std::string name;
  std::optional<bool> affected_right;
  /// At least one.
  std::vector<Path> runs;
};

/// The people and runs that the options ask for. Those who cannot be ruled on are excluded from
/// `cohort`. With `events_given`, a task needs no events of its own.
std::vector<SelectedPerson> select_people(const std::vector<Path>& datasets,
                                          const CohortOptions& options, int echo, bool events_given,
                                          Cohort& cohort);

}  // namespace boldloop
