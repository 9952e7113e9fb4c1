#include "base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <memory>

#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <utf8proc.h>

#include "base/error.hpp"

namespace boldloop {
namespace {

// NOLINTNEXTLINE(*EnumCastOutOfRange): the library's flags are an enum.
constexpr auto kFolding =
    utf8proc_option_t(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);

}  // namespace

std::string trimmed(std::string_view text) {
  return boost::trim_copy(boost::replace_all_copy(std::string(text), "\u00a0", " "));
}

std::string folded(std::string_view name) {
  const std::string valid = boost::locale::conv::utf_to_utf<char>(trimmed(name));
  std::uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const std::uint8_t*>(valid.data()),
                                 std::ssize(valid), &mapped, kFolding);
  const std::unique_ptr<void, decltype(&std::free)> owner(mapped, std::free);
  if (size < 0) throw std::bad_alloc();
  std::string result(mapped, mapped + size);
  std::ranges::replace(result, ' ', '_');
  return result;
}

std::string without_last_stop(std::string_view name) {
  return boost::trim_right_copy_if(folded(name), boost::is_any_of(".,;"));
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
