#include "store/volume_labels.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/table.hpp"

namespace boldloop {

std::vector<Event> read_volume_labels(const Path& path, const RecordedRun& run, double delay_s) {
  // -9999 marks a transductive sample, which has no label either.
  constexpr double kCensored = 9999;
  const Table table = Table::read_column(path, "label");
  if (table.rows().size() != run.volume_count) {
    throw Error(
        "{}: it has {} labels, but the run has {} volumes. Give one for each, with 9999 to censor.",
        path.string(), table.rows().size(), run.volume_count);
  }
  std::vector<Event> events;
  const double tr_s = run.info.acquisition.repetition_time_s;
  for (const Table::Row& row : table.rows()) {
    Event event{static_cast<double>(events.size()) * tr_s - delay_s, tr_s};
    const double value = table.number(row, 0).value_or(kCensored);
    if (std::abs(value) != kCensored) event.label = fmt::to_string(value);
    events.push_back(std::move(event));
  }
  return events;
}

}  // namespace boldloop
