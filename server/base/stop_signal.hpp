#pragma once

#include "base/clock.hpp"

namespace boldloop {

/// From now on the first SIGINT, SIGTERM or SIGHUP only asks the program to stop; a second ends it.
void catch_stop_signals();

/// Sleeps until `deadline`. Returns false, early, if the program was asked to stop.
bool sleep_unless_stopped(Clock::time_point deadline);

}  // namespace boldloop
