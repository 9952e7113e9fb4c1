#include "store/result_message.hpp"

#include "store/fields.hpp"
#include "store/messages.hpp"

namespace boldloop {
namespace {

void add_value(const std::string& name, const std::optional<double>& value,
               google::protobuf::RepeatedPtrField<v1::NamedValue>& field) {
  if (!value) return;
  v1::NamedValue& entry = *field.Add();
  entry.set_name(name);
  entry.set_value(*value);
}

/// That of the plan's first model, whose classes RunStarted lists.
void add_decision(const Reading& reading, const Plan& plan, v1::Measurement& message) {
  for (std::size_t i = 0; i < plan.sources.size(); ++i) {
    const auto* const source = std::get_if<DecoderSource>(&plan.sources[i].kind);
    if (source == nullptr) continue;
    if (const std::optional<Decision>& decision = reading.value_of(i).decision) {
      if (decision->label != kNoLabel) message.set_label(source->model->classes[decision->label]);
      if (decision->value) message.set_value(*decision->value);
      fields::fill(message.mutable_decisions(), decision->decisions);
      fields::fill(message.mutable_probabilities(), decision->probabilities);
    }
    return;
  }
}

void add_motion(const Tracking& tracking, v1::Measurement& message) {
  if (!tracking.motion) return;
  v1::Motion& motion = *message.mutable_motion();
  fields::fill(motion.mutable_translation_mm(), tracking.motion->translation_mm);
  fields::fill(motion.mutable_rotation_rad(), tracking.motion->rotation_rad);
  if (tracking.framewise_displacement_mm)
    motion.set_framewise_displacement_mm(*tracking.framewise_displacement_mm);
}

void put_quality(const Quality& quality, v1::Quality& message) {
  message.set_global_signal(quality.global_signal);
  if (quality.dvars_percent) message.set_dvars_percent(*quality.dvars_percent);
  if (quality.tsnr) message.set_tsnr(*quality.tsnr);
  if (quality.motion_correlation) message.set_motion_correlation(*quality.motion_correlation);
  if (quality.global_correlation) message.set_global_correlation(*quality.global_correlation);
}

void put_measurement(const Result& result, const Plan& plan, v1::Measurement& message) {
  const Reading& reading = result.reading;
  message.set_status(static_cast<v1::Status>(reading.status));
  if (reading.refusal) *message.mutable_refusal() = to_message(*reading.refusal);
  add_decision(reading, plan, message);
  add_motion(reading.tracking, message);
  message.set_condition(result.condition->name);
  message.set_is_rest(reading.is_rest);
  message.set_high_motion(reading.is_high_motion);
  for (std::size_t i = 0; i < plan.signals.size(); ++i)
    add_value(plan.signals[i].name, reading.signals[i], *message.mutable_signals());
  for (std::size_t i = 0; i < plan.sources.size(); ++i)
    add_value(plan.sources[i].name, reading.value_of(i).mean_intensity, *message.mutable_regions());
  if (result.quality) put_quality(*result.quality, *message.mutable_quality());
}

/// `label` is the class that won.
void put_feedback(const Result& result, const Plan& plan, const std::string& label,
                  v1::Feedback& message) {
  const Feedback& feedback = result.feedback;
  message.set_status(static_cast<v1::Status>(feedback.status));
  message.set_condition(feedback.condition->name);
  if (plan.gives_feedback && plan.has_schedule) message.set_score(feedback.score);
  if (feedback.value) {
    const Signal& signal = plan.signals[feedback.condition->signal];  // In every arm.
    const auto* const probability = std::get_if<ProbabilitySignal>(&signal.rule);
    message.set_value(*feedback.value);
    message.set_signal(probability != nullptr && probability->label == kNoLabel ? label
                                                                                : signal.name);
    if (feedback.is_partial) message.add_flags(v1::Feedback::FLAG_PARTIAL);
  } else if (result.reading.is_high_motion) {
    message.add_flags(v1::Feedback::FLAG_HIGH_MOTION);
  } else if (result.reading.is_spike) {
    message.add_flags(v1::Feedback::FLAG_SPIKE);
  }
}

}  // namespace

v1::JournalRecord to_record(std::uint32_t number, const Result& result, const Plan& plan) {
  v1::JournalRecord record;
  v1::VolumeUpdate& update = *record.mutable_update();
  update.set_volume(number);
  put_measurement(result, plan, *update.mutable_measurement());
  put_feedback(result, plan, update.measurement().label(), *update.mutable_feedback());
  if (const auto& arms = result.feedback.arms; arms && plan.has_schedule) {
    v1::ArmValues& values = *record.mutable_arm_values();
    if (arms->real) values.set_real(*arms->real);
    if (arms->control) values.set_control(*arms->control);
    values.set_yoked(arms->yoked);
  }
  return record;
}

}  // namespace boldloop
