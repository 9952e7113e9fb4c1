#pragma once

#include "boldloop/v1/operator.pb.h"

namespace boldloop::cli {

/// A line for the session, and one for each run with its alignment or refusal.
void print_session_summary(const v1::SessionStatus& session);

}  // namespace boldloop::cli
