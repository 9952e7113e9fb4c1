#pragma once

#include "boldloop/v1/journal.pb.h"
#include "feedback/plan.hpp"
#include "store/model_file.hpp"

/// From a study's messages to a run's plan.
namespace boldloop {

using ModelFiles = std::vector<std::shared_ptr<const ModelFile>>;

inline bool has_signals(v1::Protocol::Kind kind) {
  return kind == v1::Protocol::KIND_FEEDBACK || kind == v1::Protocol::KIND_TRANSFER;
}

/// Throws if there is none of that name.
const v1::Protocol& named_protocol(const v1::Study& study, const std::string& name);

/// The models and regions that some signal reads.
std::vector<const v1::Source*> sources_of_signals(const v1::Study& study);

/// Whether a run's TR is the study's, but for rounding.
inline bool is_tr_of(const v1::Study& study, double repetition_time_s) {
  return std::abs(repetition_time_s / study.repetition_time_s() - 1) < 0.002;
}

/// An empty one for an unplanned run.
const v1::Protocol& protocol_of(const v1::Study& study, const v1::RunIdentity& run);

/// The study's, or outside a study those of a plan without a schedule.
FeedbackSettings settings_of(const v1::Study& study);

/// Throws if there is none of that name.
int condition_index(const v1::Study& study, const std::string& name);

Schedule schedule_of(const v1::Study& study, const v1::Protocol& protocol);

/// Throws unless every signal that reads this source can read this model.
void check_source(const v1::Study& study, const v1::Source& source, const ModelFile& file);

/// Those of the plan's sources, from a session's folder.
ModelFiles read_models(const Path& folder, const v1::RunPlan& plan);

/// A model or a region as a run of this study reads it.
Source source_of(const v1::Study& study, const std::string& name, const ModelFile& file);

/// A protocol's schedule and the study's settings, with nothing to measure yet.
Plan empty_plan(const v1::Study& study, const v1::Protocol& protocol);

/// `models` are those of the plan's sources. Throws if the three do not fit together.
Plan from_message(const v1::Study& study, const v1::RunPlan& plan, const ModelFiles& models);

}  // namespace boldloop
