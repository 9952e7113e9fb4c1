#include "study/participants_table.hpp"

#include <fmt/format.h>

#include "base/table.hpp"
#include "base/text.hpp"
#include "store/bids_dataset.hpp"
#include "store/json_message.hpp"
#include "study/allocation.hpp"

namespace boldloop {

void write_participants(const StudyFolder& folder) {
  const Path path = folder.bids() / "participants.tsv";
  std::vector<std::string> columns{"participant_id"};
  std::vector<std::vector<std::string>> rows;
  if (std::filesystem::exists(path)) {
    const Table table = Table::read(path, columns);
    columns = table.columns();
    std::ranges::transform(table.rows(), std::back_inserter(rows), &Table::Row::cells);
  }
  const auto before = std::pair(columns, rows);
  const std::size_t id = find_name(columns, "participant_id").value_or(0);
  const auto seal = folder.open_seal();
  if (seal && !find_name(columns, "arm")) columns.emplace_back("arm");
  const Allocation allocation(folder, seal);
  for (auto& row : rows) row.resize(columns.size(), "n/a");
  for (const std::string& person : people_in(folder.bids())) {
    auto row = std::ranges::find(rows, folded(person),
                                 [&](const auto& cells) { return folded(cells[id]); });
    if (row == rows.end()) row = rows.emplace(row, columns.size(), "n/a");
    (*row)[id] = person;
    const std::string& arm = allocation.arm_of(person.substr(4)).name();
    if (!arm.empty()) (*row)[find_name(columns, "arm").value_or(id)] = arm;
  }
  if (before == std::pair(columns, rows)) return;

  std::string text = fmt::format("{}\n", fmt::join(columns, "\t"));
  for (const auto& row : rows) text += fmt::format("{}\n", fmt::join(row, "\t"));
  write_file_atomically(path, text);
  if (const Path sidecar = folder.bids() / "participants.json";
      seal && !std::filesystem::exists(sidecar)) {
    write_file_atomically(
        sidecar,
        json_text({{"arm", {{"Description", "The arm that the participant was randomised to."}}}}));
  }
}

}  // namespace boldloop
