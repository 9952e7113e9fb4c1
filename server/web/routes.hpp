#pragma once

#include "session/registry.hpp"
#include "web/http.hpp"

namespace boldloop::web {

/// Any failure comes back as a response.
Response answer(Registry& registry, const Request& request);

using Stream = void (*)(Registry&, const Request&, const Send&);
/// Null if the path has none.
Stream find_stream(const std::string& path);

/// Scripts, styles and the icon, which hold nothing of a site's.
bool is_public(const std::string& path);
/// Every other path is the operator's.
bool is_for_display(const std::string& path);

Response failure(int status, const std::string& message);

}  // namespace boldloop::web
