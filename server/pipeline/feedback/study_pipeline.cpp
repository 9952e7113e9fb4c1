#include "pipeline/feedback/study_pipeline.hpp"

#include <algorithm>

#include "pipeline/acquisition_check.hpp"

namespace boldloop {

void StudyPipeline::prepare(RunPlan plan) {
  run_.reset();
  probes_.clear();
  plan_ = std::move(plan);
  for (const Source& source : plan_.sources) {
    auto follower = std::ranges::find_if(
        followers_, [&](const auto& one) { return one->serves(*source.model->space); });
    if (follower == followers_.end()) {
      follower = followers_.insert(follower, std::make_shared<SpaceFollower>(source.model->space));
      (*follower)->allow(allowed_head_);
    }
    probes_.emplace_back(source, *follower, plan_.settings.spike_sd);
  }
  if (!plan_.signals.empty())
    std::erase_if(followers_, [](const auto& one) { return one.use_count() == 1; });
}

void StudyPipeline::start_run(const Acquisition& acquisition) {
  const double tr_s = acquisition.repetition_time_s;
  tracker_.start_run(acquisition);
  run_ = std::make_unique<Run>(Run{.repetition_time_s = tr_s,
                                   .signals = {plan_, std::move(probes_), tr_s},
                                   .feedback = {plan_, tr_s}});
  for (const Source& source : plan_.sources) {
    if (!any_phase_encoding_ && !run_->refusal)
      run_->refusal = check_phase_encoding(*source.model->space, acquisition);
  }
}

std::optional<double> StudyPipeline::fed_back_signal(const Reading& reading) const {
  const auto& conditions = plan_.schedule.conditions();
  const auto regulation =
      std::ranges::find(conditions, Condition::Role::regulate, &Condition::role);
  if (regulation == conditions.end() || reading.signals.empty()) return std::nullopt;
  return reading.signals[regulation->signal];
}

StudyResult StudyPipeline::process(std::uint32_t number, std::optional<Image> volume) {
  Tracking tracking{.status = Status::missing};
  if (volume && run_->refusal) {
    tracking = {.status = Status::refused, .refusal = run_->refusal};
  } else if (volume) {
    tracking = tracker_.track(number, std::move(*volume));
  }
  const double time_s =
      (static_cast<double>(number) - plan_.dummy_volumes) * run_->repetition_time_s;
  StudyResult result{.reading = run_->signals.read(tracking),
                     .condition = &plan_.schedule.condition_at(time_s - plan_.settings.delay_s)};
  result.quality = run_->quality.measure(tracking, fed_back_signal(result.reading));
  result.feedback = run_->feedback.next(time_s, result.reading);
  return result;
}

bool StudyPipeline::allow_other_head() {
  const auto refusing = std::ranges::find_if(
      followers_, [](const auto& one) { return one->refused_head() != nullptr; });
  if (refusing == followers_.end()) return false;
  allowed_head_ = (*refusing)->refused_head();
  for (const auto& follower : followers_) follower->allow(allowed_head_);
  if (run_) run_->signals.realign();
  return true;
}

void StudyPipeline::allow_phase_encoding() {
  any_phase_encoding_ = true;
  if (run_) run_->refusal.reset();
}

}  // namespace boldloop
