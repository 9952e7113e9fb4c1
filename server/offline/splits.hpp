#pragma once

#include <string>
#include <vector>

#include "store/labels.hpp"

namespace boldloop {

/// Which volumes of which run an evaluation holds out.
struct Split {
  std::string name;
  std::size_t run = 0;
  /// For each volume number; empty if the whole run is.
  std::vector<bool> held_out;

  /// The labels of run number `of` that may be trained on, or that are tested.
  [[nodiscard]] Labels training(Labels labels, std::size_t of) const;
  [[nodiscard]] Labels testing(Labels labels) const;
};

/// Each run in turn, or whole blocks of the only run.
std::vector<Split> make_splits(const LabelledRuns& data);

}  // namespace boldloop
