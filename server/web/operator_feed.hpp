#pragma once

#include "session/registry.hpp"
#include "web/http.hpp"

namespace boldloop::web {

/// The dashboard's state, four times a second: each part when it has changed, and the rows of the
/// shown run that are new. A new connection gets all of it. It holds nothing that blinding hides.
void stream_operator(Registry& registry, const Request& request, const Send& send);

}  // namespace boldloop::web
