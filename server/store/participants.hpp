#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/table.hpp"

namespace boldloop {

/// A BIDS dataset's participants.tsv.
class Participants {
 public:
  /// `people` are the names of the dataset's folders, such as "sub-01". A row may leave out "sub-",
  /// and the leading zeros that a spreadsheet drops. Throws if a row or a person is ambiguous.
  Participants(const Path& path, const std::vector<std::string>& people);

  [[nodiscard]] bool lists(const std::string& person) const { return rows_.contains(person); }
  /// Nothing for "n/a". Throws if there is no such column.
  [[nodiscard]] std::optional<std::string> value(const std::string& person,
                                                 const std::string& column) const;
  /// Whether the person meets COLUMN=VALUE, or COLUMN=A,B for either.
  [[nodiscard]] bool meets(const std::string& person, const std::string& condition) const;

  [[nodiscard]] bool anyone_meets(const std::string& condition) const;
  /// Each distinct value of a column.
  [[nodiscard]] std::vector<std::string> values(const std::string& column) const;

 private:
  Table table_;
  std::map<std::string, std::size_t> rows_;
};

}  // namespace boldloop
