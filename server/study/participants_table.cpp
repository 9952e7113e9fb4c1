#include "study/participants_table.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/log.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "store/bids.hpp"
#include "store/bids_dataset.hpp"
#include "store/json_message.hpp"
#include "study/allocation.hpp"

namespace boldloop {
namespace {

using Cells = std::vector<std::string>;

/// Quotes only what would otherwise be read back as other cells or rows.
std::string line_of(Cells cells) {
  for (std::string& cell : cells) {
    if (cell.starts_with('"') || cell.find_first_of("\t\n") != std::string::npos)
      cell = '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
  }
  return fmt::format("{}\n", fmt::join(cells, "\t"));
}

/// A column "arm" that says something else, such as which arm is paretic, is the user's own.
void rename_own_arm_column(const Table& table, const Allocation& allocation, Cells& columns) {
  const auto column = find_name(columns, "arm");
  if (!column) return;
  const std::size_t id = table.column("participant_id");
  const auto agrees = [&, place = *column](const Table::Row& row) {
    const auto person = find_participant(allocation.participants(), without_sub(row.cells[id]));
    const std::string arm = allocation.arm_of(person.value_or("")).name();
    return arm.empty() || folded(Table::text(row, place).value_or(arm)) == folded(arm);
  };
  if (std::ranges::all_of(table.rows(), agrees)) return;
  std::string name = "arm_as_typed";
  while (find_name(columns, name)) name += '_';
  log::warning("participants.tsv: its column 'arm' is not the allocation, so it is now '{}'.",
               name);
  columns[*column] = name;
}

}  // namespace

void write_participants(const StudyFolder& folder) {
  const Path path = folder.bids() / "participants.tsv";
  const auto seal = folder.open_seal();
  const Allocation allocation(folder, seal);
  Cells columns{"participant_id"};
  std::vector<Cells> rows;
  std::pair<Cells, std::vector<Cells>> before{columns, rows};
  if (std::filesystem::exists(path)) {
    const Table table = Table::read(path, columns);
    columns = table.header();
    columns[table.column("participant_id")] = "participant_id";
    std::ranges::transform(table.rows(), std::back_inserter(rows), &Table::Row::cells);
    before = {columns, rows};
    rename_own_arm_column(table, allocation, columns);
  }
  const std::size_t id = find_name(columns, "participant_id").value_or(0);
  if (seal && !find_name(columns, "arm")) columns.emplace_back("arm");
  for (auto& row : rows) row.resize(columns.size(), "n/a");
  for (const std::string& person : people_in(folder.bids())) {
    auto row = std::ranges::find(rows, folded(person),
                                 [&](const auto& cells) { return folded(cells[id]); });
    if (row == rows.end()) row = rows.emplace(row, columns.size(), "n/a");
    (*row)[id] = person;
    const std::string& arm = allocation.arm_of(without_sub(person)).name();
    if (!arm.empty()) (*row)[find_name(columns, "arm").value_or(id)] = arm;
  }
  if (before == std::pair(columns, rows)) return;

  std::string text = line_of(columns);
  for (const Cells& row : rows) text += line_of(row);
  write_file_atomically(path, text);
  if (const Path sidecar = folder.bids() / "participants.json";
      seal && !std::filesystem::exists(sidecar)) {
    write_file_atomically(
        sidecar,
        json_text({{"arm", {{"Description", "The arm that the participant was randomised to."}}}}));
  }
}

}  // namespace boldloop
