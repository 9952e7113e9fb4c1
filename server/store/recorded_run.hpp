#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "base/files.hpp"
#include "scanner/export_options.hpp"
#include "scanner/volume_source.hpp"

namespace boldloop {

/// A finished run, which can be read any number of times.
struct RecordedRun {
  Path path;
  /// For records and logs; unlike a scanner's file names, it cannot hold the patient's.
  std::string name;
  RunInfo info;
  /// One more than the last volume's number.
  std::size_t volume_count = 0;
  std::function<std::unique_ptr<VolumeSource>()> open;
  /// If it is a scanner's export: see RecordedExport.
  std::map<std::uint32_t, std::vector<Path>> files;
};

struct RunOptions {
  ExportOptions exports;
  std::optional<int> series;
  /// Used if the files do not give a TR; without it, such a run is refused.
  std::optional<double> fallback_tr_s;
};

/// Opens a scanner's export, or a 4D NIfTI file, whose TR comes from its BIDS sidecar or else from
/// its header.
RecordedRun open_run(const Path& path, const RunOptions& options = {});

/// For work that reads runs many times: decompresses them once, as many as fit in 1 GB as floats.
void keep_in_memory(std::vector<RecordedRun>& runs);

}  // namespace boldloop
