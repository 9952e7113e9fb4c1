#include "scanner/dicom/siemens.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "base/text.hpp"
#include "scanner/scanner_file.hpp"

namespace boldloop::dicom {
namespace {

/// Takes bytes from the front. Past the end, there are none, and numbers are 0.
struct Cursor {
  std::string_view rest;

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_text(std::size_t count) {
    const std::string_view taken = take(count);
    return taken.substr(0, taken.find('\0'));
  }
  std::uint32_t take_number() {
    std::uint32_t number = 0;
    const std::string_view bytes = take(sizeof number);
    if (bytes.size() == sizeof number) std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }
};

}  // namespace

std::vector<double> csa_numbers(std::string_view header, std::string_view field) {
  Cursor cursor{header};
  const bool second_version = header.starts_with("SV10");
  cursor.take(second_version ? 16 : 8);
  std::optional<std::uint32_t> first_count;
  while (!cursor.rest.empty()) {
    const bool wanted = cursor.take_text(64) == field;
    cursor.take(12);  // Multiplicity and two kinds of type.
    const std::uint32_t count = cursor.take_number();
    cursor.take(4);
    first_count = first_count.value_or(count);
    std::vector<double> numbers;
    for (std::uint32_t item = 0; item < count && !cursor.rest.empty(); ++item) {
      const std::uint32_t old_length = cursor.take_number() - *first_count;
      const std::uint32_t new_length = cursor.take_number();
      const std::size_t length = second_version ? new_length : old_length;
      cursor.take(8);
      if (length > cursor.rest.size()) return {};
      const std::string_view text = cursor.take_text(length);
      cursor.take((4 - length % 4) % 4);
      if (const auto number = wanted ? parse_number(trimmed(text)) : std::nullopt)
        numbers.push_back(*number);
    }
    if (wanted) return numbers;
  }
  return {};
}

SiemensProtocol::SiemensProtocol(const Item& file) {
  for (const std::string_view holder : {file.bytes(kSiemensSeriesHeader), file.bytes(kXaProtocol),
                                        file[kSharedGroups][kXaSeriesGroup].bytes(kXaProtocol)}) {
    const std::size_t start = holder.find("### ASCCONV BEGIN");
    if (start != std::string_view::npos) text_ = holder.substr(start);
  }
  constexpr int kMostEchoes = 32;
  const int echoes = std::min(count("lContrasts"), kMostEchoes);
  for (int echo = 0; echoes > 1 && echo < echoes; ++echo) {
    echo_times_ms_.push_back(count(fmt::format("alTE[{}]", echo)) / 1000.0);
  }
}

int SiemensProtocol::count(std::string_view name) const {
  const std::string line_start = fmt::format("\n{}", name);
  for (auto at = text_.find(line_start); at != std::string_view::npos;
       at = text_.find(line_start, at + 1)) {
    const std::string_view rest = text_.substr(at + line_start.size(), 100);
    const std::string line = trimmed(rest.substr(0, rest.find('\n')));
    if (!line.starts_with('=')) continue;
    return count_of(parse_number(trimmed(line.substr(1))).value_or(0));
  }
  return 0;
}

std::optional<int> SiemensProtocol::echo_at(double echo_time_ms) const {
  const auto found = std::ranges::find_if(
      echo_times_ms_, [&](double ms) { return std::abs(ms - echo_time_ms) < 0.1; });
  if (found == echo_times_ms_.end()) return std::nullopt;
  return static_cast<int>(found - echo_times_ms_.begin()) + 1;
}

}  // namespace boldloop::dicom
