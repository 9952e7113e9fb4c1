#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace boldloop {

/// A table of UTF-8 text as people save it. This is the one place that knows the dialects: cells
/// split by tabs, commas, semicolons, bars or blanks; quotes; a title above the header; empty rows
/// and columns; comment lines; decimal commas; headers in any letter case.
class Table {
 public:
  struct Row {
    std::size_t line = 0;
    std::vector<std::string> cells;
  };

  /// The header is the first row that names every one of `required_columns`.
  static Table read(const Path& path, const std::vector<std::string>& required_columns);

  /// One column without a header, which gets `name`.
  static Table read_column(const Path& path, const std::string& name);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  /// The same as they were typed, with any unit.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

  /// Throws if there is no such column, or more than one.
  [[nodiscard]] std::size_t column(std::string_view name) const;
  /// Nothing for an empty cell or "n/a".
  [[nodiscard]] static std::optional<std::string> text(const Row& row, std::size_t column);
  /// Nothing for an empty cell or "n/a"; throws if the cell is no number, or an ambiguous one.
  [[nodiscard]] std::optional<double> number(const Row& row, std::size_t column) const;

 private:
  void find_decimal_mark(const std::vector<std::string>& columns);

  std::string name_;
  std::vector<std::string> columns_;
  std::vector<std::string> header_;
  std::vector<Row> rows_;
  /// Absent if no number in the table shows which mark it uses.
  std::optional<char> decimal_mark_;
};

}  // namespace boldloop
