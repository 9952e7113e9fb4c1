#pragma once

#include <string>
#include <vector>

#include "store/labels.hpp"

namespace boldloop {

/// Which volumes of which runs an evaluation holds out.
struct Split {
  std::string name;
  Indices runs;
  /// For each volume number of the only run; empty if whole runs are held out.
  std::vector<bool> held_out;

  /// Whether nothing of this run may be trained on.
  [[nodiscard]] bool hides(std::size_t run) const;
  /// The labels of run number `of` that may be trained on, or that are tested.
  [[nodiscard]] Labels training(Labels labels, std::size_t of) const;
  [[nodiscard]] Labels testing(Labels labels) const;
};

/// Each run in turn, or whole blocks of the only run.
std::vector<Split> split_runs(const LabelledRuns& data);

/// Each scanner study in turn. Throws unless every run has one, and there are several.
std::vector<Split> split_sessions(const LabelledRuns& data);

}  // namespace boldloop
