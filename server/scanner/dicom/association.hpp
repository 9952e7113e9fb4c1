#pragma once

#include "scanner/intake.hpp"

namespace boldloop::dicom {

/// Answers C-ECHO and C-STORE on a connected socket until the peer is done, under any AE title.
/// Every object is confirmed, the skipped ones too, or the scanner's send queue would jam.
void serve_association(int socket, Intake& intake);

}  // namespace boldloop::dicom
