#pragma once

#include <string_view>

#include "base/files.hpp"
#include "scanner/scanner_file.hpp"

namespace boldloop {

/// From a file's first bytes, which may be gzipped.
bool is_volume_file(std::string_view start, const Path& path);

/// One NIfTI or Analyze volume of a run. The last number in its name counts the volumes, and the
/// rest of its path names the series.
ScannerFile read_volume_file(const Path& path);

}  // namespace boldloop
