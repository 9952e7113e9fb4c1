#pragma once

#include "scanner/intake.hpp"

namespace boldloop {

/// Reads Siemens vsend messages, with or without their 8-byte prefix, from a connected socket until
/// the peer is done.
void serve_vsend(int socket, Intake& intake);

}  // namespace boldloop
