#pragma once

#include "boldloop/v1/journal.pb.h"
#include "pipeline/feedback/study_pipeline.hpp"
#include "store/model_file.hpp"

/// Between a study's messages and the pipeline's types.
namespace boldloop {

using ModelFiles = std::vector<std::shared_ptr<const ModelFile>>;

inline bool has_signals(v1::Protocol::Kind kind) {
  return kind == v1::Protocol::KIND_FEEDBACK || kind == v1::Protocol::KIND_TRANSFER;
}

/// An empty one for an unplanned run.
const v1::Protocol& protocol_of(const v1::Study& study, const v1::RunIdentity& run);

/// The study's, or outside a study the tracker's own.
double motion_limit_mm(const v1::Study& study);

/// Throws if there is none of that name.
int condition_index(const v1::Study& study, const std::string& name);

Schedule schedule_of(const v1::Study& study, const v1::Protocol& protocol);

/// Throws unless every signal that reads this source can read this model.
void check_source(const v1::Study& study, const v1::Source& source, const ModelFile& file);

/// Those of the plan's sources, from a session's folder.
ModelFiles read_models(const Path& folder, const v1::RunPlan& plan);

/// `models` are those of the plan's sources. Throws if the three do not fit together.
RunPlan from_message(const v1::Study& study, const v1::RunPlan& plan, const ModelFiles& models);

/// With an update and, at a turn, the arms' values. Without timestamps.
v1::JournalRecord to_record(std::uint32_t number, const StudyResult& result, const RunPlan& plan);

}  // namespace boldloop
