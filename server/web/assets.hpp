#pragma once

#include <map>
#include <string>
#include <string_view>

namespace boldloop::web {

/// The files of web/assets and Chart.js, by name, as they were when the program was built.
const std::map<std::string, std::string_view>& assets();

}  // namespace boldloop::web
