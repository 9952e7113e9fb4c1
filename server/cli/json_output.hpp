#pragma once

#include <fmt/core.h>

#include "store/json_message.hpp"

namespace boldloop::cli {

inline void print_json(const Json& json) { fmt::print("{}", json_text(json)); }

}  // namespace boldloop::cli
