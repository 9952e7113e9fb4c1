#pragma once

#include <string>

#include "boldloop/v1/display.pb.h"
#include "boldloop/v1/operator.pb.h"

/// A run's status follows from its records. The session keeps it live, and the reader again.
namespace boldloop {

void count_update(v1::RunStatus& run, const v1::VolumeUpdate& update);
void count_alignment(v1::RunStatus& run, const v1::Alignment& alignment);

/// "warming_up" for STATUS_WARMING_UP.
std::string status_word(v1::Status status);
/// "running" until it has one.
std::string outcome_word(v1::RunOutcome outcome);
/// "localiser" for KIND_LOCALISER.
std::string kind_word(v1::Protocol::Kind kind);
/// Such as "high_motion".
std::vector<std::string> flag_words(const v1::Feedback& feedback);
/// With commas, or "n/a" for none.
std::string flag_cell(const v1::Feedback& feedback);

}  // namespace boldloop
