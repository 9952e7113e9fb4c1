#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/files.hpp"
#include "scanner/volume_source.hpp"

namespace boldloop {

/// A finished run, which can be read any number of times.
struct RecordedRun {
  Path path;
  RunInfo info;
  /// One more than the last volume's number.
  std::size_t volume_count = 0;
  std::function<std::unique_ptr<VolumeSource>()> open;
};

struct RunTiming {
  /// Overrides whatever the files say.
  std::optional<double> repetition_time_s;
  /// Used if the files do not say; without it, such a run is refused.
  std::optional<double> fallback_s;
};

/// Opens a 4D NIfTI file. Its TR comes from its BIDS sidecar, or else from its header.
RecordedRun open_run(const Path& path, const RunTiming& timing = {});

}  // namespace boldloop
