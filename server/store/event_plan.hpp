#pragma once

#include "feedback/plan.hpp"
#include "store/events.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

/// How a study would run a recorded run with these events as its schedule, with nothing to measure
/// yet. The settings are a study's defaults, unless a study recorded the run. Every event with a
/// duration is a block, whatever its label, unless it is named `rest`, "rest" or as one of that
/// study's conditions of rest.
Plan plan_from_events(const RecordedRun& run, std::vector<Event> events, double delay_s,
                      const std::string& rest);

}  // namespace boldloop
