#pragma once

#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace boldloop {

/// A failure that the user can act on. The message gives subject, finding and remedy.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Runs `work`, and puts `subject` (usually a file name) in front of any Error from it.
template <typename Work>
auto about(std::string_view subject, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}", subject, error.what());
  }
}

}  // namespace boldloop
