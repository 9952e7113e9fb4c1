#include "store/run_status.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"

namespace boldloop {
namespace {

std::string word_of(const std::string& enum_name) {
  return enum_name.empty() ? "unknown" : folded(enum_name.substr(enum_name.find('_') + 1));
}

}  // namespace

void count_update(v1::RunStatus& run, const v1::VolumeUpdate& update) {
  const v1::Measurement& measurement = update.measurement();
  run.set_volumes(run.volumes() + 1);
  if (measurement.status() == v1::STATUS_OK) run.set_decided_volumes(run.decided_volumes() + 1);
  if (measurement.status() == v1::STATUS_OK || measurement.status() == v1::STATUS_NO_BASELINE)
    run.clear_refusal();
  if (measurement.has_refusal()) *run.mutable_refusal() = measurement.refusal();
  if (update.feedback().status() == v1::STATUS_OK)
    run.set_feedback_values(run.feedback_values() + 1);
  if (measurement.status() == v1::STATUS_MISSING)
    run.set_missing_volumes(run.missing_volumes() + 1);
  if (measurement.high_motion()) run.set_high_motion_volumes(run.high_motion_volumes() + 1);
  if (measurement.has_quality()) *run.mutable_quality() = measurement.quality();
  if (measurement.motion().has_framewise_displacement_mm()) {
    run.set_followed_volumes(run.followed_volumes() + 1);
    const double mean_mm = run.mean_displacement_mm();
    run.set_mean_displacement_mm(mean_mm +
                                 (measurement.motion().framewise_displacement_mm() - mean_mm) /
                                     run.followed_volumes());
  }
}

void count_alignment(v1::RunStatus& run, const v1::Alignment& alignment) {
  *run.mutable_alignment() = alignment;
  run.clear_refusal();
  if (alignment.source().empty()) return;
  const auto earlier =
      std::ranges::find(*run.mutable_alignments(), alignment.source(), &v1::Alignment::source);
  (earlier == run.alignments().end() ? *run.add_alignments() : *earlier) = alignment;
}

std::string status_word(v1::Status status) { return word_of(v1::Status_Name(status)); }

std::string kind_word(v1::Protocol::Kind kind) { return word_of(v1::Protocol::Kind_Name(kind)); }

std::string outcome_word(v1::RunOutcome outcome) {
  if (outcome == v1::RUN_OUTCOME_UNSPECIFIED) return "running";
  return outcome == v1::RUN_OUTCOME_COMPLETE ? "complete" : "aborted";
}

std::vector<std::string> flag_words(const v1::Feedback& feedback) {
  std::vector<std::string> words;
  for (const int flag : feedback.flags()) words.push_back(word_of(v1::Feedback::Flag_Name(flag)));
  return words;
}

std::string flag_cell(const v1::Feedback& feedback) {
  return feedback.flags().empty() ? "n/a" : fmt::to_string(fmt::join(flag_words(feedback), ","));
}

}  // namespace boldloop
