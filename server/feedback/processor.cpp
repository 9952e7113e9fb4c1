#include "feedback/processor.hpp"

#include <algorithm>
#include <utility>

namespace boldloop {
namespace {

std::vector<SignalRule> rules_of(const Plan& plan) {
  std::vector<SignalRule> rules;
  std::ranges::transform(plan.signals, std::back_inserter(rules), &Signal::rule);
  return rules;
}

/// Whether every arm's signal has a value. Asking for all of them keeps the usable volumes the same
/// in every arm.
bool has_all_fed_back(const Plan& plan, const Reading& reading) {
  return plan.signals.empty() ||
         std::ranges::all_of(plan.schedule.conditions(), [&](const Condition& condition) {
           return condition.role != Condition::Role::regulate ||
                  (reading.signals[condition.signal] &&
                   reading.signals[condition.control.value_or(condition.signal)]);
         });
}

std::optional<double> first_fed_back(const Plan& plan, const Reading& reading) {
  const auto& conditions = plan.schedule.conditions();
  const auto regulation =
      std::ranges::find(conditions, Condition::Role::regulate, &Condition::role);
  if (regulation == conditions.end() || reading.signals.empty()) return std::nullopt;
  return reading.signals[regulation->signal];
}

}  // namespace

Processor::Run::Run(Plan its_plan)
    : plan(std::move(its_plan)), chain(plan.sources, rules_of(plan), plan.settings.spike_sd) {}

int Processor::prepare(Plan plan) {
  end_run(/*counts=*/true);
  run_ = std::make_unique<Run>(std::move(plan));
  return ++run_number_;
}

void Processor::start_run(const Acquisition& acquisition) {
  const double tr_s = acquisition.repetition_time_s;
  run_->acquisition = acquisition;
  run_->chain.set_timing(plan().timing(tr_s));
  run_->feedback.emplace(plan(), tr_s);
  tracker_.start_run(tr_s, plan().settings.motion_rule);
  for (const Source& source : plan().sources) {
    if (!any_phase_encoding_ && !run_->refusal)
      run_->refusal = aligner_.check_acquisition(*source.space(), acquisition);
  }
}

void Processor::mark(int condition, double onset_s) {
  run_->plan.schedule.mark(condition, onset_s);
  run_->chain.set_timing(plan().timing(run_->acquisition.repetition_time_s));
}

Tracking Processor::track(std::uint32_t number, std::optional<Image> volume) {
  if (!volume) return {.status = Status::missing};
  if (run_->refusal) return {.status = Status::refused, .refusal = run_->refusal};
  Tracking tracking = tracker_.track(number, std::move(*volume));
  if (tracking.settled_on) aligner_.settle_on(tracking.settled_on, run_number_, run_->acquisition);
  if (tracking.is_new_reference) reference_run_ = run_number_;
  return tracking;
}

Result Processor::process(std::uint32_t number, std::optional<Image> volume) {
  const double time_s =
      (static_cast<double>(number) - plan().dummy_volumes) * run_->acquisition.repetition_time_s;
  Result result{.reading = run_->chain.read(track(number, std::move(volume)), aligner_),
                .condition = &plan().schedule.condition_at(time_s - plan().settings.delay_s)};
  Reading& reading = result.reading;
  if (reading.status == Status::ok && !has_all_fed_back(plan(), reading))
    reading.status = Status::no_baseline;
  if (plan().measures_quality)
    result.quality = run_->quality.measure(reading.tracking, first_fed_back(plan(), reading));
  if (auto& maker = run_->feedback) result.feedback = maker->next(time_s, reading);
  return result;
}

void Processor::end_run(bool counts) {
  if (!run_ || std::exchange(run_->has_ended, true)) return;
  if (!counts || run_->chain.is_refused()) forget_run(run_number_);
}

void Processor::forget_run(int number) {
  aligner_.forget(number);
  if (number == reference_run_) tracker_.drop_reference();
}

std::vector<Range> Processor::ranges() const {
  if (!run_) return {};
  const auto& maker = run_->feedback;
  return maker ? maker->ranges() : std::vector<Range>();
}

bool Processor::allow_other_head() {
  if (!aligner_.allow_refused_head()) return false;
  tracker_.resettle();
  return true;
}

void Processor::allow_phase_encoding() {
  any_phase_encoding_ = true;
  if (run_) run_->refusal.reset();
}

}  // namespace boldloop
