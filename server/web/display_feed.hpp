#pragma once

#include "session/registry.hpp"
#include "web/http.hpp"

/// What a display reads over HTTP. docs/api.md describes it.
namespace boldloop::web {

Response get_run(Registry& registry, const Request& request);
Response get_feedback(Registry& registry, const Request& request);

/// DisplayMessages, run after run. A run that is under way starts from its latest few volumes. An
/// empty message comes when there has been none for a while.
void stream_display(Registry& registry, const Request& request, const Send& send);

}  // namespace boldloop::web
