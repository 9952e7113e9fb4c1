#pragma once

#include <string>

#include "store/session_record.hpp"

/// A recorded run as tab-separated tables. docs/records.md explains the columns.
namespace boldloop {

/// Its protocol's blocks or its markers, cut at its end. Times count from its first volume.
std::vector<v1::Block> blocks_of(const v1::Study& study, const RunRecord& run);

std::string events_table(const v1::Study& study, const RunRecord& run);
std::string confounds_table(const RunRecord& run);
/// Without any signal or value while the session is blinded.
std::string feedback_table(const SessionRecord& session, const RunRecord& run);

/// Nothing if the list has no such name.
std::optional<double> value_of(const google::protobuf::RepeatedPtrField<v1::NamedValue>& values,
                               const std::string& name);

/// From the daemon's receipt of a volume to its update's publication.
std::optional<double> latency_ms(const v1::Feedback& feedback);

}  // namespace boldloop
