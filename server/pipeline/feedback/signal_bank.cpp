#include "pipeline/feedback/signal_bank.hpp"

#include <algorithm>
#include <utility>

namespace boldloop {
namespace {

double decoded_value(const Signal& signal, const Measurement& decoded) {
  if (decoded.value) return *decoded.value;
  return (signal.kind == Signal::Kind::probability ? decoded.probabilities
                                                   : decoded.decisions)[signal.label];
}

/// What the tracker alone says of a volume.
Reading blank_reading(const Tracking& tracking, const RunPlan& plan) {
  return {.measurement = Measurement::of(tracking),
          .is_high_motion = tracking.motion
                                ? tracking.framewise_displacement_mm > plan.settings.motion_limit_mm
                                : tracking.status == Status::recovering,
          .signals = std::vector<std::optional<double>>(plan.signals.size()),
          .region_means = std::vector<std::optional<double>>(plan.sources.size())};
}

}  // namespace

SignalBank::SignalBank(const RunPlan& plan, std::vector<Probe> probes, double repetition_time_s)
    : plan_(&plan), probes_(std::move(probes)), repetition_time_s_(repetition_time_s) {
  for (const Signal& signal : plan.signals) correlations_.emplace_back(signal, repetition_time_s);
  forget();
}

void SignalBank::forget() {
  memory_ = {};
  for (const Source& source : plan_->sources) {
    memory_.baselines.emplace_back(plan_->settings.memory_s);
    memory_.deciders.emplace_back(*source.model);
  }
  std::ranges::for_each(correlations_, &Connectivity::restart_window);
}

Reading SignalBank::read(const Tracking& tracking) {
  std::vector<Alignment> alignments;
  if (tracking.alignment) ruling_ = tracking.alignment;
  if (ruling_ && tracking.latest && (std::exchange(must_adopt_, false) || tracking.alignment)) {
    forget();
    for (Probe& probe : probes_) alignments.push_back(probe.adopt(*ruling_, *tracking.latest));
  }

  Reading reading = blank_reading(tracking, *plan_);
  if (const auto refused = std::ranges::find_if(
          probes_, [](const Probe& probe) { return probe.refusal().has_value(); });
      refused != probes_.end()) {
    reading.measurement.status = Status::refused;
    reading.measurement.refusal = refused->refusal();
  } else {
    for (const Placement& placement : tracking.placements) {
      // A ruling's earlier volumes only teach; the reading is that of the last.
      if (&placement != &tracking.placements.front()) reading = blank_reading(tracking, *plan_);
      const Status status = measure(placement, reading);
      if (tracking.status == Status::ok) reading.measurement.status = status;
    }
  }
  if (tracking.status == Status::recovering) {
    const bool is_rest = reading.is_rest;
    reading = blank_reading(tracking, *plan_);
    reading.is_rest = is_rest;
  }
  reading.alignments = std::move(alignments);
  return reading;
}

std::optional<std::vector<Eigen::ArrayXd>> SignalBank::project(const Placement& placement) {
  std::vector<Eigen::ArrayXd> projections;
  Probe::Jump jump = Probe::Jump::none;
  for (Probe& probe : probes_)
    jump = std::max(jump, probe.check(projections.emplace_back(probe.project(placement))));
  if (jump == Probe::Jump::step) forget();
  if (jump != Probe::Jump::none) return std::nullopt;
  return projections;
}

Status SignalBank::measure(const Placement& placement, Reading& reading) {
  if (placement.framewise_displacement_mm > plan_->settings.motion_limit_mm) return Status::moving;
  const auto projections = project(placement);
  reading.is_spike = !projections;
  if (!projections) return Status::bad_volume;

  const double time_s = placement.time_s - plan_->dummy_volumes * repetition_time_s_;
  reading.is_rest = plan_->schedule.is_rest(time_s);
  if (time_s >= 0) compute_signals(*projections, time_s, reading);
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    if (reading.is_rest) memory_.baselines[i].learn((*projections)[i], time_s, repetition_time_s_);
    if (plan_->sources[i].is_region) reading.region_means[i] = (*projections)[i][0];
  }
  const auto lacks_signal = [&](const Condition& condition) {
    return condition.role == Condition::Role::regulate && !reading.signals.empty() &&
           (!reading.signals[condition.signal] ||
            !reading.signals[condition.control.value_or(condition.signal)]);
  };
  return std::ranges::any_of(plan_->schedule.conditions(), lacks_signal) ? Status::no_baseline
                                                                         : Status::ok;
}

void SignalBank::compute_signals(const std::vector<Eigen::ArrayXd>& projections, double time_s,
                                 Reading& reading) {
  // Percent change for a region, and decisions for a model; nothing without a baseline.
  std::vector<std::optional<Measurement>> changes(probes_.size());
  // Backwards, so that the measurement keeps the first model's decisions.
  for (std::size_t i = probes_.size(); i-- > 0;) {
    if (memory_.baselines[i].learned_s() + 1e-6 < plan_->settings.baseline_s) continue;
    const Eigen::ArrayXd level = memory_.baselines[i].at(time_s);
    if (plan_->sources[i].is_region) {
      changes[i] = {.value = 100 * (projections[i][0] / level[0] - 1)};
      continue;
    }
    Measurement& decoded = changes[i].emplace();
    // Or a forward filter would carry each block into the rest that the next is compared with.
    if (reading.is_rest) memory_.deciders[i].restart();
    memory_.deciders[i].decide(projections[i] - level, time_s, decoded);
    reading.measurement.label = decoded.label;
    reading.measurement.decisions = decoded.decisions;
    reading.measurement.probabilities = decoded.probabilities;
    reading.measurement.value = decoded.value;
  }
  for (std::size_t i = 0; i < plan_->signals.size(); ++i) {
    const Signal& signal = plan_->signals[i];
    const std::vector<int>& from = signal.sources;
    if (signal.kind == Signal::Kind::correlation) {
      reading.signals[i] = correlations_[i].next(time_s, projections[from[0]][0],
                                                 projections[from[1]][0], reading.is_rest);
    } else if (const auto& change = changes[from[0]]) {
      const double control =
          from.size() > 1 ? decoded_value(signal, changes[from[1]].value_or(Measurement())) : 0;
      reading.signals[i] = decoded_value(signal, *change) - control;
    }
  }
}

}  // namespace boldloop
