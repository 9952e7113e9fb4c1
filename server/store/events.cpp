#include "store/events.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace boldloop {

std::vector<Event> read_events(const Path& path, const std::string& label_column, bool numeric) {
  const Table table = Table::read(path, {"onset", "duration"});
  if (table.rows().empty()) {
    throw Error("{}: it has a header but no events. Give this run's events.", path.string());
  }
  if (!find_name(table.columns(), label_column)) {
    throw Error(
        "{}: no column is named '{}'; its columns are {}. Name the one that holds the "
        "classes with --label-column.",
        path.string(), label_column, listed(table.columns()));
  }
  const std::size_t onset = table.column("onset");
  const std::size_t duration = table.column("duration");
  const std::size_t label = table.column(label_column);
  const auto trial_type = find_name(table.columns(), "trial_type");
  std::vector<Event> events;
  for (const Table::Row& row : table.rows()) {
    events.push_back(
        {table.number(row, onset), table.number(row, duration), Table::text(row, label), row.line});
    if (trial_type && trial_type != label) events.back().trial_type = Table::text(row, *trial_type);
    if (const auto value = numeric ? table.number(row, label) : std::nullopt)
      events.back().label = fmt::to_string(*value);
    if (events.back().duration_s.value_or(0) < 0) {
      throw Error("{}, line {}: the duration is negative. Give it in seconds from the onset.",
                  path.string(), row.line);
    }
  }
  return events;
}

}  // namespace boldloop
