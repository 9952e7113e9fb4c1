#include "base/version.hpp"

namespace boldloop {

std::string software_version() { return BOLDLOOP_VERSION; }

}  // namespace boldloop
