#pragma once

#include <string_view>

#include "scanner/scanner_file.hpp"

namespace boldloop {

bool is_par(std::string_view start);

/// Philips PAR/REC 4 to 4.2, a whole run or one volume of an XTC dump. `folder` and `name` tell
/// series apart, since the files have no UID.
ScannerFile read_parrec(std::string_view par, std::string_view rec, const std::string& folder,
                        const std::string& name);

}  // namespace boldloop
