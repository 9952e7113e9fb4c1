#pragma once

#include "session/registry.hpp"

/// A display's calls, whichever way they come. display.proto describes each.
namespace boldloop::actions {

v1::TriggerResponse trigger(Registry& registry, const v1::TriggerRequest& request);
v1::MarkResponse mark(Registry& registry, const v1::Marker& marker);
v1::AcknowledgeResponse acknowledge(Registry& registry, const v1::Shown& shown);

}  // namespace boldloop::actions
