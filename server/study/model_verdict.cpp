#include "study/model_verdict.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "signal/baseline.hpp"
#include "store/study/plan_message.hpp"

namespace boldloop {
namespace {

/// The study's first feedback protocol with a fixed schedule, or else blocks of a usual length.
Plan feedback_plan(const v1::Study& study) {
  for (const v1::Protocol& protocol : study.protocols()) {
    if (has_signals(protocol.kind()) && !protocol.blocks().empty())
      return empty_plan(study, protocol);
  }
  constexpr int kBlocks = 6;
  constexpr double kLengthS = 30;
  std::vector<Block> blocks(kBlocks);
  for (int i = 0; i < kBlocks; ++i) blocks[i] = {1, (2 * i + 1) * kLengthS, (2 * i + 2) * kLengthS};
  return {.schedule = {{{}, {.role = Condition::Role::regulate}}, blocks}, .settings = {}};
}

double share_kept(const Recipe& recipe, Plan plan, double repetition_time_s) {
  const RunTiming timing = plan.timing(repetition_time_s);
  std::vector<Condition> conditions = plan.schedule.conditions();
  for (Condition& condition : conditions) {
    if (condition.role != Condition::Role::regulate) condition.role = Condition::Role::rest;
  }
  plan.schedule = {conditions, plan.schedule.blocks()};
  return share_of_response_kept(recipe, timing, plan.timing(repetition_time_s).times);
}

}  // namespace

void judge(const ModelFile& file, v1::SourceStatus& status) {
  constexpr double kSignificant = 0.05;
  // For a score that chose the settings, and so has no p.
  constexpr double kClearLead = 0.15;
  status.set_is_above_chance(!file.model);
  if (!file.model) return;
  const std::size_t classes = file.model->classes.size();
  if (classes > 0) status.set_chance(1 / static_cast<double>(classes));
  const double own = file.model->scheduled ? file.provenance.scheduled_validation_accuracy()
                                           : file.provenance.validation_accuracy();
  if (!status.has_p_value() && !file.provenance.validation().empty())
    status.set_validation_accuracy(own);
  const double lead = std::min(own, status.validation_accuracy()) - status.chance();
  // A short localiser has too few blocks for a small p, so it need only confirm the model's own
  // score.
  const bool may_go_by_lead = !status.has_p_value() || !status.scored_on().empty();
  status.set_is_above_chance((status.has_p_value() && status.p_value() < kSignificant) ||
                             (may_go_by_lead && lead > kClearLead));
}

std::string advice_on(const v1::Study& study, const ModelFile& file) {
  if (!file.model) return {};
  if (file.model->scheduled) {
    const double own_s = file.provenance.label_delay_s();
    const double study_s = study.feedback().delay_s();
    if (file.provenance.scheduled_options().empty() || std::abs(own_s - study_s) < 1) return {};
    return fmt::format(
        "It was trained and scored with a delay of {:g} s, but the study's delay_s is {:g}, which "
        "moves its baseline and may cost accuracy. Make them the same.",
        own_s, study_s);
  }
  const auto percent_kept = [&](const Recipe& recipe) {
    return 100 * std::min(share_kept(recipe, feedback_plan(study), study.repetition_time_s()), 1.0);
  };
  return fmt::format(
      "It has no fit for runs with a schedule, so it is served against the running mean that it "
      "was fitted for. That leaves about {:.0f}% of a response to this study's blocks. Train it "
      "again, on runs with rest, to keep {:.0f}% and to get a graded bar.",
      percent_kept(file.model->unscheduled.recipe),
      percent_kept({.uses_blocks = true, .memory_s = kDecoderMemoryS}));
}

}  // namespace boldloop
