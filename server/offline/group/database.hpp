#pragma once

#include "offline/group/cohort.hpp"
#include "offline/group/executor.hpp"
#include "offline/group/group_template.hpp"
#include "offline/mask_placement.hpp"

namespace boldloop {

struct DatabaseOptions {
  TemplateOptions space;
  MaskOptions mask;
  Path work = "boldloop-work";
  ExecutorOptions executor;
};

/// A cohort in its template's space, with each person's runs on disk.
struct Database {
  struct Entry {
    /// In the cohort.
    int person = 0;

    Path folder;
    v1::PersonResult result;
    /// Of the job's runs, those that are used. Empty if the person is left out.
    Indices usable;
  };

  Cohort cohort;
  GroupTemplate group;
  /// The template's space with the model's mask, and that mask as places in the template's.
  std::shared_ptr<const ModelSpace> space;
  std::vector<PlacedMask> masks;
  Indices columns;
  /// One for each person of the cohort.
  std::vector<Entry> entries;

  /// The people who are not left out.
  [[nodiscard]] Indices included() const;
  /// Those of a person that are used, as places in the cohort's data.
  [[nodiscard]] Indices runs_of(int person) const;
};

/// Does whatever the work folder does not hold yet. A template is kept for as long as all who are
/// in it stay in the cohort, so that a new person costs only their own step.
Database prepare_database(Cohort cohort, const DatabaseOptions& options);

}  // namespace boldloop
