#pragma once

#include "base/files.hpp"
#include "boldloop/v1/operator.pb.h"

namespace boldloop {

/// Computes a recorded session again from its journal's inputs, and compares all but the
/// timestamps. The result says nothing that blinding hides.
v1::ReplaySessionResponse replay_session(const Path& folder);

}  // namespace boldloop
