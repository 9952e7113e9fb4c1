#pragma once

#include "scanner/dicom/siemens.hpp"
#include "scanner/scanner_file.hpp"

namespace boldloop::dicom {

/// Places, scales and numbers the slices in a file's uncompressed pixels, whether they are frames,
/// tiles or one image, and adds what that shows to `result.series`.
void add_slices(const Item& file, const SiemensProtocol& protocol, std::string_view pixels,
                ScannerFile& result);

}  // namespace boldloop::dicom
