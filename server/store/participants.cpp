#include "store/participants.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/bids.hpp"

namespace boldloop {
namespace {

std::string label_of(std::string_view id) { return folded(without_sub(id)); }

bool is_same_value(const std::string& cell, const std::string& wanted) {
  const auto number = parse_number(boost::replace_first_copy(cell, ",", "."));
  return folded(cell) == folded(wanted) || (number && number == parse_number(wanted));
}

}  // namespace

Participants::Participants(const Path& path, const std::vector<std::string>& people)
    : table_(Table::read(path, {"participant_id"})) {
  const std::size_t column = table_.column("participant_id");
  for (std::size_t i = 0; i < table_.rows().size(); ++i) {
    const Table::Row& row = table_.rows()[i];
    const std::string label = label_of(row.cells[column]);
    std::vector<std::string> named = people;
    const bool exact = std::ranges::count(people, label, label_of) > 0;
    std::erase_if(named, [&](const std::string& person) {
      return exact ? label_of(person) != label : !is_same_value(label, label_of(person));
    });
    if (named.size() > 1) {
      throw Error("{}, line {}: '{}' could be {}. Write it as its folder is named.", path.string(),
                  row.line, row.cells[column], listed(named));
    }
    if (named.empty()) continue;
    const auto [first, is_new] = rows_.try_emplace(named.front(), i);
    if (!is_new && table_.rows()[first->second].cells != row.cells) {
      throw Error("{}, line {}: {} has another row already. Keep one.", path.string(), row.line,
                  named.front());
    }
  }
  if (rows_.empty() && !people.empty()) {
    throw Error(
        "{}: its column participant_id names none of {}. Write them as their folders are named.",
        path.string(), listed(people));
  }
}

std::optional<std::string> Participants::value(const std::string& person,
                                               const std::string& column) const {
  return Table::text(table_.rows()[rows_.at(person)], table_.column(column));
}

std::vector<std::string> Participants::values(const std::string& column) const {
  std::vector<std::string> found;
  for (const auto& [person, row] : rows_) {
    const std::string cell = value(person, column).value_or("n/a");
    if (!find_name(found, cell)) found.push_back(cell);
  }
  return found;
}

bool Participants::anyone_meets(const std::string& condition) const {
  return std::ranges::any_of(rows_, [&](const auto& row) { return meets(row.first, condition); });
}

bool Participants::meets(const std::string& person, const std::string& condition) const {
  const std::size_t sign = condition.find('=');
  if (sign == std::string::npos || sign == 0 || sign + 1 == condition.size()) {
    throw Error("--select {}: write it as COLUMN=VALUE, or COLUMN=A,B for either.", condition);
  }
  const std::string column = trimmed(condition.substr(0, sign));
  const bool by_id = folded(column) == "participant_id";
  const std::string cell = value(person, column).value_or("n/a");
  std::vector<std::string> wanted;
  boost::split(wanted, condition.substr(sign + 1), boost::is_any_of(","));
  return std::ranges::any_of(wanted, [&](const std::string& one) {
    return by_id ? label_of(person) == label_of(trimmed(one)) : is_same_value(cell, trimmed(one));
  });
}

}  // namespace boldloop
