#pragma once

#include "session/registry.hpp"
#include "web/http.hpp"

/// The dashboard's pictures and pages. Each is made at low priority, for the request's `session`.
namespace boldloop::web {

/// Three slices of the latest volume, under the run's weights and regions.
Response slices(Registry& registry, const Request& request);
/// The outline of the model or region that fits worst, on the session's reference.
Response alignment(Registry& registry, const Request& request);
/// For each model and region that feedback needs: its scores, and where it would lie in the
/// session's reference, or else where it lies in its own.
Response go_ahead(Registry& registry, const Request& request);
/// Without a session, of the whole data folder.
Response report(Registry& registry, const Request& request);

}  // namespace boldloop::web
