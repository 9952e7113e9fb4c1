#pragma once

#include <deque>

#include "signal/settling_window.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

/// The run's first stretch of steady volumes, as a session finds it. Empty if there is none.
std::deque<SettlingWindow::Entry> first_steady_volumes(const RecordedRun& run);

/// The last of those, which a session takes as its reference. Throws if there is none.
Image reference_volume(const RecordedRun& run);

}  // namespace boldloop
