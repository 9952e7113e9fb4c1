#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace boldloop {

/// A row of a BIDS events file. Any part may be "n/a".
struct Event {
  std::optional<double> onset_s;
  std::optional<double> duration_s;
  std::optional<std::string> label;
  std::size_t line = 0;
  /// Its `trial_type`, if the labels are from another column.
  std::optional<std::string> trial_type;
};

/// With `numeric`, labels must be numbers, and come back as `parse_number` reads them.
std::vector<Event> read_events(const Path& path, const std::string& label_column = "trial_type",
                               bool numeric = false);

}  // namespace boldloop
