#include "feedback/feedback_maker.hpp"

#include <utility>

namespace boldloop {
namespace {

/// A donor's run that is too short is played backwards and forwards, which has no jump and no
/// repeated value to give it away.
double yoked_value(const std::vector<double>& values, std::size_t turn) {
  if (values.empty()) return 0;
  const std::size_t period = std::max<std::size_t>(2 * values.size() - 2, 1);
  return values[std::min(turn % period, period - turn % period)];
}

}  // namespace

FeedbackMaker::FeedbackMaker(const Plan& plan, double repetition_time_s)
    : plan_(&plan),
      repetition_time_s_(repetition_time_s),
      smoothed_(Eigen::ArrayXd::Zero(std::ssize(plan.signals))) {
  for (const Signal& signal : plan.signals) scales_.emplace_back(signal, plan.settings.adapt_s);
}

std::vector<Range> FeedbackMaker::ranges() const {
  std::vector<Range> result;
  std::ranges::transform(scales_, std::back_inserter(result), &Scale::range);
  return result;
}

Feedback FeedbackMaker::next(double time_s, const Reading& reading) {
  const Schedule& schedule = plan_->schedule;
  const bool intermittent = plan_->settings.intermittent;
  const Feedback none{.status = reading.status == Status::ok ? Status::idle : reading.status,
                      .condition = &schedule.condition_at(time_s),
                      .score = score_};
  if (!plan_->gives_feedback) return none;
  smooth(time_s, reading);

  const double cause_s = intermittent ? time_s - plan_->settings.delay_s : time_s;
  const auto block = schedule.block_at(cause_s);
  std::optional<Turn> finished;
  // A turn is left open if the end of its block was marked late.
  if (turn_ && block != turn_->block) finished = std::exchange(turn_, {});
  if (block && schedule.condition_of(block).role == Condition::Role::regulate) {
    add_to_turn(*block, reading);
    const bool is_last = !intermittent || schedule.block_at(cause_s + repetition_time_s_) != block;
    if (is_last && !finished) finished = std::exchange(turn_, {});
  }
  return finished ? take_turn(*finished) : none;
}

void FeedbackMaker::smooth(double time_s, const Reading& reading) {
  if (reading.status != Status::ok) return;
  const double smoothing_s = plan_->settings.smoothing_s;
  const double kept = smoothing_s > 0 ? std::exp((smoothed_at_s_ - time_s) / smoothing_s) : 0;
  for (int i = 0; i < smoothed_.size(); ++i)
    smoothed_[i] = kept * smoothed_[i] + (1 - kept) * reading.signals[i].value_or(0);
  smoothed_at_s_ = time_s;
}

void FeedbackMaker::add_to_turn(std::size_t block, const Reading& reading) {
  if (!turn_) turn_ = Turn{.block = block, .sums = Eigen::ArrayXd::Zero(smoothed_.size())};
  ++turn_->volumes;
  if (reading.status == Status::ok) {
    ++turn_->usable;
    turn_->sums += smoothed_;
  } else {
    turn_->fault = reading.status;
  }
}

double FeedbackMaker::scaled(int signal, const Turn& turn) {
  double value = turn.sums[signal] / turn.usable;
  if (plan_->schedule.condition_of(turn.block).down) {
    value = std::visit([&](const auto& rule) { return rule.reversed(value); },
                       plan_->signals[signal].rule);
  }
  return scales_[signal].next(value, turn.volumes * repetition_time_s_);
}

Feedback FeedbackMaker::take_turn(const Turn& turn) {
  const Condition& condition = plan_->schedule.condition_of(turn.block);
  const bool is_earned = 2 * turn.usable > turn.volumes;
  ArmValues arms{.yoked = yoked_value(plan_->yoked_values, turns_taken_++)};
  if (is_earned) arms.real = scaled(condition.signal, turn);
  if (is_earned && condition.control) arms.control = scaled(*condition.control, turn);

  const std::array<std::optional<double>, 3> by_arm{arms.real, arms.yoked, arms.control};
  const std::optional<double> selected = by_arm[static_cast<std::size_t>(plan_->arm)];

  const std::optional<double> value = is_earned ? selected : std::nullopt;
  score_ += value.value_or(0);
  return {.status = is_earned ? Status::ok : turn.fault,
          .condition = &condition,
          .arms = arms,
          .value = value,
          .is_partial = is_earned && turn.usable < turn.volumes,
          .score = score_};
}

}  // namespace boldloop
