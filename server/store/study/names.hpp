#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"

/// For lists of messages that have a `name`.
namespace boldloop {

template <typename Messages>
std::vector<std::string> names_of(const Messages& messages) {
  std::vector<std::string> names;
  for (const auto& message : messages) names.push_back(message.name());
  return names;
}

/// In any letter case; null if there is none.
template <typename Messages>
auto* find_named(Messages& messages, std::string_view name) {
  const auto found =
      std::ranges::find(messages, folded(name), [](const auto& one) { return folded(one.name()); });
  return found == messages.end() ? nullptr : &*found;
}

}  // namespace boldloop
