#include "signal/signal_chain.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace boldloop {

SignalChain::SignalChain(const std::vector<Source>& sources, std::vector<SignalRule> signals,
                         double spike_sd)
    : signals_(std::move(signals)) {
  for (const Source& source : sources) {
    auto reader = make_reader(source);
    const SpikeCheck spikes(reader->usual_spreads(), spike_sd);
    const std::optional<Recipe> recipe = reader->recipe();
    channels_.push_back({source, std::move(reader), spikes});
    if (recipe) channels_.back().baseline.emplace(*recipe, timing_);
  }
}

std::vector<Ruling> SignalChain::align(const Frame& frame, Aligner& aligner) {
  std::vector<Ruling> rulings;
  const std::optional<Alignment> head = aligner.check_head();
  refusal_ = head ? head->refusal : std::nullopt;
  // The sources' rulings speak for a head that has passed all along, and without an override.
  has_doubted_head_ =
      has_doubted_head_ || refusal_ || (head && head->similarity < kSameHeadSimilarity);
  if (head && (has_doubted_head_ || channels_.empty()))
    rulings.push_back({.head = aligner.head(), .alignment = *head});
  // No template is warped into a stranger's head.
  for (Channel& channel : std::span(channels_).first(refusal_ ? 0 : channels_.size())) {
    Alignment& alignment = channel.alignment = aligner.align(channel.source.space());
    if (!alignment.refusal) channel.reader->place(placement_in(frame, alignment), alignment);
    if (alignment.refusal && !channel.source.name.empty()) {
      alignment.refusal->reason = fmt::format("{} '{}': {}", channel.reader->noun(),
                                              channel.source.name, alignment.refusal->reason);
    }
    if (!refusal_) refusal_ = alignment.refusal;
    rulings.push_back({.source = channel.source, .alignment = alignment});
  }
  for (Ruling& ruling : rulings) {
    ruling.alignment.volume = frame.number;
    ruling.alignment.gain *= frame.gain;
  }
  if (!refusal_) aligner.accept();
  return rulings;
}

void SignalChain::restart() {
  ++stretch_;
  last_due_s_.reset();
  for (Channel& channel : channels_) {
    channel.reader->restart();
    channel.spikes.restart();
    if (channel.baseline) channel.baseline->restart();
  }
}

std::optional<std::vector<Eigen::ArrayXd>> SignalChain::project(const Frame& frame) {
  std::vector<Eigen::ArrayXd> projections;
  projections.reserve(channels_.size());
  SpikeCheck::Jump jump = SpikeCheck::Jump::none;
  for (Channel& channel : channels_) {
    projections.push_back(channel.reader->project(placement_in(frame, channel.alignment)));
    jump = std::max(jump, channel.spikes.check(projections.back()));
  }
  if (jump == SpikeCheck::Jump::step) {
    restart();
    withheld_until_s_ = frame.time_s + HeadTracker::kRecoveryS;
  }
  if (jump != SpikeCheck::Jump::none) return std::nullopt;
  return projections;
}

Sample SignalChain::denoise(const Frame& frame, const std::vector<Eigen::ArrayXd>& projections,
                            bool is_wanted) {
  const bool is_due = is_wanted && frame.time_s + BlockTimes::kMarginS >= timing_.times.start_s;
  const double step_s = last_due_s_ ? frame.time_s - *last_due_s_ : timing_.repetition_time_s;
  if (is_due) last_due_s_ = frame.time_s;
  Sample sample{frame.number, frame.time_s, frame.displacement, frame.motion, stretch_};
  sample.sources.reserve(channels_.size());
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    Channel& channel = channels_[i];
    Eigen::ArrayXd cleaned;
    if (channel.baseline) cleaned = projections[i];
    const bool is_clean =
        channel.baseline && channel.baseline->remove_from(cleaned, frame.time_s, frame.motion);
    sample.sources.push_back(
        channel.reader->interpret(projections[i], is_clean && is_due ? &cleaned : nullptr, step_s));
  }
  return sample;
}

std::vector<std::optional<double>> SignalChain::compute_signals(const Sample& sample) {
  std::vector<std::optional<double>> values(signals_.size());
  if (sample.time_s + BlockTimes::kMarginS < timing_.times.start_s) return values;
  const SignalInput input{.sources = sample.sources,
                          .time_s = sample.time_s,
                          .repetition_time_s = timing_.repetition_time_s,
                          .is_rest = timing_.times.is_rest(sample.time_s),
                          .follows_jump = std::exchange(signals_stretch_, stretch_) != stretch_};
  for (std::size_t i = 0; i < signals_.size(); ++i)
    values[i] = std::visit([&](auto& rule) { return rule.next(input); }, signals_[i]);
  return values;
}

Reading SignalChain::read(Tracking tracking, Aligner& aligner) {
  Reading reading{.status = tracking.status,
                  .refusal = tracking.refusal,
                  .is_high_motion = tracking.status == Status::moving ||
                                    (tracking.status == Status::recovering && !tracking.motion),
                  .signals = std::vector<std::optional<double>>(signals_.size())};
  if (tracking.settled_on && tracking.latest) {
    restart();
    withheld_until_s_ = 0;
    reading.rulings = align(*tracking.latest, aligner);
  }
  if (refusal_ && reading.status != Status::missing) {
    reading.status = Status::refused;
    reading.refusal = refusal_;
    tracking.frames.clear();
  }
  for (const Frame& frame : tracking.frames) {
    // The earlier frames of a settling window only teach the baselines.
    const bool is_latest = tracking.latest && frame.number == tracking.latest->number;
    const auto projections = project(frame);
    if (is_latest && reading.status == Status::ok) {
      reading.is_spike = !projections;
      if (frame.time_s < withheld_until_s_) reading.status = Status::recovering;
      if (reading.is_spike) reading.status = Status::bad_volume;
    }
    if (!projections) continue;
    reading.has_values = is_latest && reading.status == Status::ok;
    reading.samples.push_back(denoise(frame, *projections, reading.has_values));
    auto signals = compute_signals(reading.samples.back());
    if (reading.has_values) reading.signals = std::move(signals);
    reading.is_rest = is_latest && timing_.times.is_rest(frame.time_s);
  }
  reading.tracking = std::move(tracking);
  return reading;
}

}  // namespace boldloop
