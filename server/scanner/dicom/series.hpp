#pragma once

#include "scanner/dicom/siemens.hpp"
#include "scanner/scanner_file.hpp"

namespace boldloop::dicom {

/// Which series a file belongs to, and what it announces about that series.
Series series_of(const Item& file, const SiemensProtocol& protocol);

/// Throws Unusable unless the file holds original magnitude EPI that we can place.
void require_original_epi(const Item& file);

}  // namespace boldloop::dicom
