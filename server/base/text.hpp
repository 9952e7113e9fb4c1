#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace boldloop {

/// Without surrounding blanks, the no-break spaces of spreadsheets included.
std::string trimmed(std::string_view text);

/// The form in which typed names are compared: lower case, Unicode's NFKC, and blanks as
/// underscores.
std::string folded(std::string_view name);

/// Folded, and without stops or commas at its end. Names that differ in no more may be one.
std::string without_last_stop(std::string_view name);

/// The position of `name` in `names`, compared in folded form.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name);

/// "a, b, c", cut short after a dozen.
std::string listed(std::span<const std::string> names);

/// Throws unless it can go into a record as the reason for something.
void check_reason(const std::string& reason);

/// The whole of `text` as a finite number with a decimal point.
std::optional<double> parse_number(std::string_view text);

}  // namespace boldloop
