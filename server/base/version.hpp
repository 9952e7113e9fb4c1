#pragma once

#include <string>

namespace boldloop {

std::string software_version();

}  // namespace boldloop
