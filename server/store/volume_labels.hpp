#pragma once

#include "store/events.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

/// A 3dsvm label file, with a number for each volume and 9999 to censor it, as events that give
/// each volume its own label at a delay of `delay_s`.
std::vector<Event> read_volume_labels(const Path& path, const RecordedRun& run, double delay_s);

}  // namespace boldloop
