#include "base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "base/error.hpp"

namespace boldloop {

std::string trimmed(std::string_view text) {
  return boost::trim_copy(boost::replace_all_copy(std::string(text), "\u00a0", " "));
}

std::string folded(std::string_view name) {
  std::string result = boost::to_lower_copy(trimmed(name));
  std::ranges::replace(result, ' ', '_');
  return result;
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  const auto found = std::ranges::find(names, folded(name), folded);
  if (found == names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names.begin());
}

std::string listed(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 12);
  return fmt::format("{}{}", fmt::join(names.first(shown), ", "),
                     shown < names.size() ? ", ..." : "");
}

void check_reason(const std::string& reason) {
  constexpr std::size_t kLongestReason = 1000;
  if (trimmed(reason).empty() || reason.size() > kLongestReason) {
    throw Error("give a reason of 1 to {} characters; it goes into the record.", kLongestReason);
  }
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace boldloop
