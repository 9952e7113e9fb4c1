#pragma once

#include <cstdint>
#include <vector>

#include "base/files.hpp"
#include "scanner/scanner_file.hpp"

namespace boldloop {

/// Reads any export format, told by its content. See Unusable for what it throws.
ScannerFile read_scanner_file(const Path& path);

/// Whether the file starts like DICOM or PAR.
bool is_vendor_file(const Path& path);

/// The file that stands for a pair: the PAR of a REC, or the header of an image. Otherwise `path`.
Path leading_file(const Path& path);
/// `leading`, and its partner if it has one.
std::vector<Path> files_of(const Path& leading);

/// Of its inode, which a copy that keeps the file's time changes too; 0 if it is not there.
std::int64_t changed_unix_ns(const Path& file);

/// Names that copying programs use until a file is whole.
bool has_temporary_name(const Path& path);

}  // namespace boldloop
