#include "store/study/plan_message.hpp"

#include "base/error.hpp"
#include "store/journal_file.hpp"
#include "store/messages.hpp"
#include "store/study/names.hpp"

namespace boldloop {
namespace {

template <typename Messages>
int index_in(const Messages& messages, const std::string& name, const char* kind) {
  const std::vector<std::string> names = names_of(messages);
  const auto found = find_name(names, name);
  if (!found)
    throw Error("there is no {} {:?}; there are {}.", kind, name.substr(0, 100), listed(names));
  return static_cast<int>(*found);
}

Range range_of(const v1::Range& message) { return {message.low(), message.high()}; }

int label_of(const v1::Signal& signal, const Model& model) {
  if (signal.kind() != v1::Signal::KIND_PROBABILITY && model.classes.empty() &&
      signal.class_name().empty())
    return kNoLabel;
  if (const auto label = find_name(model.classes, signal.class_name()))
    return static_cast<int>(*label);
  throw Error("the signal '{}' needs {}, but the model {}.", signal.name(),
              signal.class_name().empty() ? "a regression, as it names no class"
                                          : fmt::format("the class {:?}", signal.class_name()),
              model.classes.empty() ? "is a regression" : "has " + listed(model.classes));
}

void add_values(const std::vector<std::optional<double>>& values, const auto& owners,
                google::protobuf::RepeatedPtrField<v1::NamedValue>& field) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<double>& value = values[i];
    if (!value) continue;
    v1::NamedValue& entry = *field.Add();
    entry.set_name(owners[i].name);
    entry.set_value(*value);
  }
}

/// Those of the plan's first model, which Measurement's lists follow.
const std::vector<std::string>& classes_of(const RunPlan& plan) {
  static const std::vector<std::string> none;
  const auto first = std::ranges::find(plan.sources, false, &Source::is_region);
  return first == plan.sources.end() ? none : first->model->classes;
}

v1::Quality quality_message(const Quality& quality) {
  v1::Quality message;
  message.set_global_signal(quality.global_signal);
  if (quality.dvars_percent) message.set_dvars_percent(*quality.dvars_percent);
  if (quality.tsnr) message.set_tsnr(*quality.tsnr);
  if (quality.motion_correlation) message.set_motion_correlation(*quality.motion_correlation);
  if (quality.global_correlation) message.set_global_correlation(*quality.global_correlation);
  return message;
}

v1::Feedback feedback_message(const StudyResult& result, const RunPlan& plan) {
  const Feedback& feedback = result.feedback;
  v1::Feedback message;
  message.set_status(static_cast<v1::Status>(feedback.status));
  message.set_condition(feedback.condition->name);
  if (plan.gives_feedback) message.set_score(feedback.score);
  if (feedback.value) {
    message.set_value(*feedback.value);
    message.set_signal(plan.signals[feedback.condition->signal].name);  // In every arm.
    if (feedback.is_partial) message.add_flags(v1::Feedback::FLAG_PARTIAL);
  } else if (result.reading.is_high_motion) {
    message.add_flags(v1::Feedback::FLAG_HIGH_MOTION);
  } else if (result.reading.is_spike) {
    message.add_flags(v1::Feedback::FLAG_SPIKE);
  }
  return message;
}

}  // namespace

const v1::Protocol& protocol_of(const v1::Study& study, const v1::RunIdentity& run) {
  const v1::Protocol* const protocol = find_named(study.protocols(), run.protocol());
  return protocol != nullptr ? *protocol : v1::Protocol::default_instance();
}

double motion_limit_mm(const v1::Study& study) {
  return study.has_feedback() ? study.feedback().motion_limit_mm() : SettlingWindow::kStillMm;
}

int condition_index(const v1::Study& study, const std::string& name) {
  return index_in(study.conditions(), name, "condition");
}

Schedule schedule_of(const v1::Study& study, const v1::Protocol& protocol) {
  std::vector<Condition> conditions;
  for (const v1::Condition& message : study.conditions()) {
    Condition condition{.name = message.name(),
                        .role = static_cast<Condition::Role>(message.role()),
                        .down = message.down()};
    if (condition.role == Condition::Role::regulate)
      condition.signal = index_in(study.signals(), message.signal(), "signal");
    if (!message.control().empty())
      condition.control = index_in(study.signals(), message.control(), "signal");
    conditions.push_back(std::move(condition));
  }
  if (conditions.empty()) conditions.push_back({.name = "rest"});
  std::vector<Block> blocks;
  for (const v1::Block& block : protocol.blocks()) {
    blocks.push_back({condition_index(study, block.condition()), block.onset_s(),
                      block.onset_s() + block.duration_s()});
  }
  return {std::move(conditions), std::move(blocks)};
}

void check_source(const v1::Study& study, const v1::Source& source, const ModelFile& file) {
  if (source.is_region() != (file.provenance.classifier() == kRegionKind)) {
    throw Error("'{}' is a {} in the study file. Give a {}.", source.name(),
                source.is_region() ? "region" : "model",
                source.is_region() ? "mask" : "model file");
  }
  for (const v1::Signal& signal : study.signals()) {
    if (signal.sources(0) == source.name()) label_of(signal, *file.model);
  }
}

ModelFiles read_models(const Path& folder, const v1::RunPlan& plan) {
  ModelFiles models;
  for (const v1::SourceStatus& source : plan.sources())
    models.push_back(std::make_shared<ModelFile>(read_model(model_path(folder, source.hash()))));
  return models;
}

RunPlan from_message(const v1::Study& study, const v1::RunPlan& plan, const ModelFiles& models) {
  RunPlan result{.schedule = schedule_of(study, protocol_of(study, plan.identity())),
                 .dummy_volumes = study.dummy_volumes(),
                 .gives_feedback = plan.identity().kind() == v1::Protocol::KIND_FEEDBACK,
                 .arm = static_cast<Arm>(plan.arm().kind()),
                 .yoked_values = {plan.yoked_values().begin(), plan.yoked_values().end()}};
  const v1::FeedbackSettings& settings = study.feedback();
  result.settings = {.intermittent = settings.intermittent(),
                     .delay_s = settings.delay_s(),
                     .baseline_s = settings.baseline_s(),
                     .memory_s = settings.memory_s(),
                     .motion_limit_mm = motion_limit_mm(study),
                     .adapt_s = settings.adapt_s(),
                     .smoothing_s = settings.smoothing_s(),
                     .spike_sd = settings.spike_sd()};
  const bool is_head_check = !has_signals(plan.identity().kind());
  for (int i = 0; i < plan.sources_size(); ++i)
    result.sources.push_back(
        {plan.sources(i).name(), plan.sources(i).is_region(), models[i]->model, is_head_check});
  if (is_head_check) return result;
  if (plan.ranges_size() != study.signals_size() || !v1::Arm::Kind_IsValid(plan.arm().kind()) ||
      (result.gives_feedback && plan.yoked_values().empty())) {
    throw Error("the run's plan is not whole.");
  }

  for (const v1::Signal& message : study.signals()) {
    Signal signal{.name = message.name(),
                  .kind = static_cast<Signal::Kind>(message.kind()),
                  .window_s = message.window_s(),
                  .absolute = message.absolute(),
                  .declared_range = range_of(message.range()),
                  .range = range_of(plan.ranges(static_cast<int>(result.signals.size())))};
    for (const std::string& name : message.sources())
      signal.sources.push_back(index_in(plan.sources(), name, "model or region"));
    if (signal.sources.size() < (signal.kind == Signal::Kind::correlation ? 2U : 1U) ||
        !v1::Signal::Kind_IsValid(message.kind()))
      throw Error("the signal {:?} is not whole.", signal.name);
    signal.label = label_of(message, *result.sources[signal.sources[0]].model);
    result.signals.push_back(std::move(signal));
  }
  return result;
}

v1::JournalRecord to_record(std::uint32_t number, const StudyResult& result, const RunPlan& plan) {
  v1::JournalRecord record;
  v1::VolumeUpdate& update = *record.mutable_update();
  update.set_volume(number);
  *update.mutable_feedback() = feedback_message(result, plan);
  v1::Measurement& measurement = *update.mutable_measurement();
  measurement = to_message(result.reading.measurement, classes_of(plan));
  measurement.set_condition(result.condition->name);
  measurement.set_is_rest(result.reading.is_rest);
  measurement.set_high_motion(result.reading.is_high_motion);
  add_values(result.reading.signals, plan.signals, *measurement.mutable_signals());
  add_values(result.reading.region_means, plan.sources, *measurement.mutable_regions());
  if (result.quality) *measurement.mutable_quality() = quality_message(*result.quality);
  if (const auto& arms = result.feedback.arms) {
    v1::ArmValues& values = *record.mutable_arm_values();
    if (arms->real) values.set_real(*arms->real);
    if (arms->control) values.set_control(*arms->control);
    values.set_yoked(arms->yoked);
  }
  return record;
}

}  // namespace boldloop
