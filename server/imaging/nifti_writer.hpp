#pragma once

#include <span>

#include "base/files.hpp"
#include "imaging/stored_volume.hpp"

namespace boldloop {

/// Writes NIfTI-1 atomically, gzipped if the name ends in .gz. Volumes that differ in encoding are
/// written as floats. A `repetition_time_s` of 0 says that the fourth axis is not time.
void write_nifti(const Path& path, const Grid& grid, std::span<const StoredVolume> volumes,
                 double repetition_time_s = 0, std::string_view intent_name = {});

void write_nifti(const Path& path, std::span<const Image> images,
                 std::string_view intent_name = {});

}  // namespace boldloop
