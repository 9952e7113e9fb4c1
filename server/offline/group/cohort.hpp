#pragma once

#include <string>
#include <vector>

#include "boldloop/v1/work.pb.h"
#include "store/labels.hpp"

namespace boldloop {

struct CohortOptions {
  /// Conditions on participants.tsv, all of which must hold.
  std::vector<std::string> select;
  /// Empty for the only task that has events, and for all sessions.
  std::vector<std::string> tasks;
  std::vector<std::string> sessions;
  /// The column of participants.tsv with each person's affected side.
  std::string mirror_by;
  /// A folder with each person's transform from the template.
  Path transforms;
  bool any_phase_encoding = false;
  /// Takes a study's feedback and transfer runs too.
  bool with_feedback = false;
};

struct Exclusion {
  std::string person;
  /// Empty if the whole person is left out.
  std::string run;
  std::string reason;
};

/// The people of some BIDS datasets, with their labelled runs.
struct Cohort {
  struct Member {
    /// "sub-01", after the dataset's name if there are several.
    std::string name;
    /// In `data`, and in the order of the job's.
    Indices runs;
    v1::PersonJob job;
  };

  LabelledRuns data;
  std::vector<Member> people;
  std::vector<Exclusion> excluded;

  /// Also says so in the log.
  void exclude(Exclusion exclusion);
  /// Of a run in `data`, as in the template: after any mirroring.
  [[nodiscard]] Acquisition acquisition_of(const Member& person, int run) const;
};

/// Whatever is wrong with one run or one person costs only that, and is listed.
Cohort read_cohort(const std::vector<Path>& datasets, const CohortOptions& options,
                   const RunOptions& reading, LabelOptions labels);

/// Size and time of a file, to tell whether it has changed.
std::string stamp_of(const Path& file);

}  // namespace boldloop
