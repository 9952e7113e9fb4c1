#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/files.hpp"
#include "scanner/export_options.hpp"
#include "scanner/volume_source.hpp"

namespace boldloop {

/// One series of a finished export, in memory.
struct RecordedExport {
  /// "series 7".
  std::string name;
  RunInfo info;
  std::vector<NumberedVolume> volumes;
  /// Its files, under the scanner's count of the last volume that each has a part in.
  std::map<std::uint32_t, std::vector<Path>> files;
};

/// Reads a folder with its subfolders, or one file, with the readers and the assembler that live
/// routes use. Throws unless it holds exactly one run, or `series_number` picks one.
RecordedExport read_export(const Path& path, const ExportOptions& options,
                           std::optional<int> series_number);

}  // namespace boldloop
