#pragma once

#include "boldloop/client/run_sender.hpp"
#include "store/recorded_run.hpp"

namespace boldloop::cli {

/// How many times faster than the scanner: a positive number, or infinity for "max".
double parse_speed(const std::string& text);

/// Plays a recorded run to the daemon, and returns the last acknowledgement. If reading fails or
/// the program is asked to stop, the run is aborted, so that no display is left waiting.
v1::Acknowledgement play_run(const RecordedRun& run, const client::Endpoint& endpoint,
                             const v1::RunKey& key, double speed);

}  // namespace boldloop::cli
