#include "base/table.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <csv.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kMaxTableBytes = 16 * kMegabyte;
constexpr std::size_t kMaxNumberLength = 40;

std::string read_text(const Path& path) {
  std::string text = read_file(path, kMaxTableBytes);
  if (text.find('\0') != std::string::npos || boost::locale::conv::utf_to_utf<char>(text) != text) {
    throw Error(
        "{}: not UTF-8 text, but a workbook or another encoding. Save it as tab-separated or CSV "
        "text in UTF-8.",
        path.string());
  }
  if (text.starts_with("\ufeff")) text.erase(0, 3);
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

struct Splitter {
  char separator = '\t';
  std::vector<Table::Row> rows;
  Table::Row row{.line = 1};
  std::size_t line = 1;
  /// The line of a quote that is never closed.
  std::optional<std::size_t> open_quote;

  void add_cell(std::string_view cell) {
    line += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    if (separator != ' ' || !cell.empty()) row.cells.push_back(trimmed(cell));
  }

  void end_row() {
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
    row = {.line = ++line};
  }
};

Splitter split(std::string_view text, char separator) {
  const auto on_cell = [](void* data, std::size_t size, void* splitter) {
    static_cast<Splitter*>(splitter)->add_cell({static_cast<const char*>(data), size});
  };
  const auto on_row = [](int, void* splitter) { static_cast<Splitter*>(splitter)->end_row(); };
  Splitter splitter{.separator = separator};
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &splitter);
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser, on_cell, on_row, &splitter) != 0) splitter.open_quote = splitter.row.line;
  csv_free(&parser);
  return splitter;
}

/// "# Onset (s)" is the column "onset".
std::string bare_column_name(const std::string& cell) {
  static const std::regex decoration(R"(^#\s*|\s*[(\[](s|sec|secs|seconds)[)\]]$)",
                                     std::regex::icase);
  return std::regex_replace(cell.substr(0, 200), decoration, "");
}

bool matches(const std::string& cell, const std::regex& pattern) {
  return cell.size() <= kMaxNumberLength && std::regex_match(cell, pattern);
}

/// Such as 1,234, which is a thousand times larger with the other decimal mark.
bool has_thousands(const std::string& cell, char separator) {
  static const std::regex commas(R"([-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?)");
  static const std::regex points(R"([-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?)");
  return matches(cell, separator == ',' ? commas : points);
}

}  // namespace

Table Table::read(const Path& path, const std::vector<std::string>& required_columns) {
  const std::string content = read_text(path);
  Table table;
  table.name_ = path.string();
  const auto is_header = [&](const Row& row) {
    table.columns_.clear();
    std::ranges::transform(row.cells, std::back_inserter(table.columns_), bare_column_name);
    return std::ranges::all_of(required_columns, [&](const std::string& name) {
      return find_name(table.columns_, name).has_value();
    });
  };
  for (const char separator : {'\t', ',', ';', '|', ' '}) {
    Splitter parts = split(content, separator);
    const auto header = std::ranges::find_if(parts.rows, is_header);
    if (header == parts.rows.end()) continue;
    if (parts.open_quote) {
      throw Error("{}, line {}: a quote is never closed. Close or remove it.", table.name_,
                  *parts.open_quote);
    }
    for (auto row = header + 1; row != parts.rows.end(); ++row) {
      // A full row that starts with #DIV/0! or the like is no comment.
      const std::string& start = row->cells.front();
      const bool comment =
          start.starts_with("# ") || (start.starts_with('#') && row->cells.size() < 2);
      if (comment || row->cells == header->cells) continue;
      if (row->cells.size() > header->cells.size()) {
        throw Error(
            "{}, line {}: {} cells under a header of {}. Remove a doubled separator, quote a cell "
            "that holds one, or name every column.",
            table.name_, row->line, row->cells.size(), header->cells.size());
      }
      row->cells.resize(header->cells.size());
      table.rows_.push_back(std::move(*row));
    }
    table.header_ = header->cells;
    table.find_decimal_mark(required_columns);
    return table;
  }
  throw Error("{}: no header row names the columns {}. Add one above the data.", table.name_,
              listed(required_columns));
}

Table Table::read_column(const Path& path, const std::string& name) {
  Table table;
  table.name_ = path.string();
  table.columns_ = {name};
  for (Row& row : split(read_text(path), '\t').rows) {
    if (row.cells.front().starts_with('#')) continue;
    if (row.cells.size() > 1) {
      throw Error("{}, line {}: it must have one column, not {}. Give one value on each line.",
                  table.name_, row.line, row.cells.size());
    }
    table.rows_.push_back(std::move(row));
  }
  table.find_decimal_mark(table.columns_);
  return table;
}

void Table::find_decimal_mark(const std::vector<std::string>& columns) {
  static const std::regex with_comma(R"([-+]?[\d.]*,\d+([eE][-+]?\d+)?)");
  static const std::regex with_point(R"([-+]?[\d,]*\.\d+([eE][-+]?\d+)?)");
  bool point_seen = false;
  for (const std::string& name : columns) {
    const std::size_t index = column(name);
    for (const Row& row : rows_) {
      const std::string& cell = row.cells[index];
      if (matches(cell, with_comma) && !has_thousands(cell, ',')) {
        decimal_mark_ = ',';
        return;
      }
      point_seen = point_seen || (matches(cell, with_point) && !has_thousands(cell, '.'));
    }
  }
  if (point_seen) decimal_mark_ = '.';
}

std::size_t Table::column(std::string_view name) const {
  // BIDS allows two columns whose names differ in case alone, so an exact match comes first.
  const auto exact = std::ranges::count(columns_, name);
  if (exact == 1) return std::ranges::find(columns_, name) - columns_.begin();
  const auto index = find_name(columns_, name);
  if (!index) {
    throw Error("{}: no column is named '{}'; its columns are {}.", name_, name, listed(columns_));
  }
  if (std::ranges::count(columns_, folded(name), folded) > 1) {
    throw Error("{}: two columns are named '{}'. Rename one.", name_, name);
  }
  return *index;
}

std::optional<std::string> Table::text(const Row& row, std::size_t column) {
  static const std::array<std::string, 6> missing{"", "n/a", "na", "nan", "#n/a", "null"};
  std::string_view cell = row.cells[column];
  // A word processor's quotes, which all take three bytes.
  for (const auto& [open, close] : {std::pair{"“", "”"}, {"‘", "’"}, {"„", "“"}}) {
    if (cell.size() >= 6 && cell.starts_with(open) && cell.ends_with(close))
      cell = cell.substr(3, cell.size() - 6);
  }
  if (find_name(missing, cell)) return std::nullopt;
  return trimmed(cell);
}

std::optional<double> Table::number(const Row& row, std::size_t column) const {
  const auto cell = text(row, column);
  if (!cell) return std::nullopt;
  const auto fail = [&](std::string_view finding) {
    return Error("{}, line {}: {} '{:.40}' {}. Write it plainly, like 1234.5.", name_, row.line,
                 columns_[column], *cell, finding);
  };
  if (!decimal_mark_ && has_thousands(*cell, ',')) {
    throw fail("could have a decimal comma or a thousands separator");
  }
  std::string plain = boost::replace_first_copy(*cell, "\u2212", "-");
  const char own_mark = plain.find('.') == std::string::npos ? ',' : '.';
  const char grouping = decimal_mark_.value_or(own_mark) == ',' ? '.' : ',';
  if (plain.find(grouping) != std::string::npos) {
    // A lone 1.234 among decimal commas is more likely a slip than a thousand.
    const bool unclear = grouping == '.' && plain.find(',') == std::string::npos;
    if (unclear || !has_thousands(plain, grouping)) throw fail("has the other decimal mark");
    std::erase(plain, grouping);
  }
  std::ranges::replace(plain, ',', '.');
  const auto value = parse_number(plain);
  if (!value) throw fail("is not a number");
  return value;
}

}  // namespace boldloop
