#pragma once

#include "boldloop/v1/journal.pb.h"
#include "feedback/processor.hpp"

namespace boldloop {

/// With an update and, at a study's turn, the arms' values. Without timestamps.
v1::JournalRecord to_record(std::uint32_t number, const Result& result, const Plan& plan);

}  // namespace boldloop
