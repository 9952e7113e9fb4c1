#include "store/study/plan_message.hpp"

#include "base/error.hpp"
#include "store/journal_file.hpp"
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

/// The place of the signal's class among the model's decisions. A regression has one.
int label_of(const v1::Signal& signal, const Model& model) {
  if (signal.kind() != v1::Signal::KIND_PROBABILITY && model.classes.empty() &&
      signal.class_name().empty())
    return 0;
  if (const auto label = find_name(model.classes, signal.class_name()))
    return static_cast<int>(*label);
  throw Error("the signal '{}' needs {}, but the model {}.", signal.name(),
              signal.class_name().empty() ? "a regression, as it names no class"
                                          : fmt::format("the class {:?}", signal.class_name()),
              model.classes.empty() ? "is a regression" : "has " + listed(model.classes));
}

SignalRule rule_of(const v1::Signal& signal, const v1::RunPlan& plan, const ModelFiles& models) {
  std::vector<int> places;
  for (const std::string& name : signal.sources())
    places.push_back(index_in(plan.sources(), name, "model or region"));
  const auto has = [&](std::size_t count, bool are_regions) {
    return places.size() == count && std::ranges::all_of(places, [&](int place) {
             return (models[place]->model == nullptr) == are_regions;
           });
  };
  const auto label = [&] { return label_of(signal, *models[places[0]]->model); };
  switch (signal.kind()) {
    case v1::Signal::KIND_PROBABILITY:
      if (has(1, false)) return ProbabilitySignal{places[0], label()};
      break;
    case v1::Signal::KIND_DECISION:
      if (has(1, false)) return DecisionSignal{places[0], label()};
      break;
    case v1::Signal::KIND_PERCENT_CHANGE:
      if (has(1, true)) return PercentChangeSignal{places[0]};
      if (has(2, true)) return PercentChangeSignal{places[0], places[1]};
      break;
    case v1::Signal::KIND_CORRELATION:
      if (has(2, true))
        return CorrelationSignal({places[0], places[1]}, signal.window_s(), signal.absolute());
      break;
    case v1::Signal_Kind_Signal_Kind_INT_MIN_SENTINEL_DO_NOT_USE_:
    case v1::Signal_Kind_Signal_Kind_INT_MAX_SENTINEL_DO_NOT_USE_:
      break;
  }
  throw Error("the signal {:?} is not whole.", signal.name());
}

}  // namespace

const v1::Protocol& named_protocol(const v1::Study& study, const std::string& name) {
  if (const v1::Protocol* const protocol = find_named(study.protocols(), name)) return *protocol;
  throw Error("there is no protocol {:?}; the study has {}.", name.substr(0, 64),
              listed(names_of(study.protocols())));
}

std::vector<const v1::Source*> sources_of_signals(const v1::Study& study) {
  std::vector<const v1::Source*> read;
  for (const v1::Source& source : study.sources()) {
    const auto reads_it = [&](const v1::Signal& signal) {
      return std::ranges::count(signal.sources(), source.name()) > 0;
    };
    if (std::ranges::any_of(study.signals(), reads_it)) read.push_back(&source);
  }
  return read;
}

const v1::Protocol& protocol_of(const v1::Study& study, const v1::RunIdentity& run) {
  const v1::Protocol* const protocol = find_named(study.protocols(), run.protocol());
  return protocol != nullptr ? *protocol : v1::Protocol::default_instance();
}

FeedbackSettings settings_of(const v1::Study& study) {
  if (!study.has_feedback()) return Plan().settings;
  const v1::FeedbackSettings& settings = study.feedback();
  return {.intermittent = settings.intermittent(),
          .delay_s = settings.delay_s(),
          .baseline_s = settings.baseline_s(),
          .memory_s = settings.memory_s(),
          .motion_rule = {settings.motion_limit_mm(), settings.restless_limit_mm()},
          .adapt_s = settings.adapt_s(),
          .smoothing_s = settings.smoothing_s(),
          .spike_sd = settings.spike_sd()};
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
  if (source.is_region() ? !file.is_region() : !file.model) {
    throw Error("'{}' is a {} in the study file. Give a {}.", source.name(),
                source.is_region() ? "region" : "model",
                source.is_region() ? "mask" : "model file");
  }
  for (const v1::Signal& signal : study.signals()) {
    if (!file.model || signal.sources(0) != source.name()) continue;
    label_of(signal, *file.model);
    const auto [low, high] = file.model->target_range;
    if (const double middle = (low + high) / 2;
        file.model->classes.empty() &&
        (middle <= signal.range().low() || middle >= signal.range().high())) {
      throw Error(
          "the signal '{}' has a range of {:g} to {:g}, but its model predicts {:g} to {:g}, so "
          "the bar would stick at an end. Give the signal a range that suits the model.",
          signal.name(), signal.range().low(), signal.range().high(), low, high);
    }
  }
}

ModelFiles read_models(const Path& folder, const v1::RunPlan& plan) {
  ModelFiles models;
  for (const v1::SourceStatus& source : plan.sources())
    models.push_back(
        std::make_shared<ModelFile>(read_model_file(model_path(folder, source.hash()))));
  return models;
}

Source source_of(const v1::Study& study, const std::string& name, const ModelFile& file) {
  if (file.model) return {name, DecoderSource{file.model, /*has_schedule=*/study.has_feedback()}};
  return {name,
          RegionSource{file.space, {.uses_blocks = true, .memory_s = settings_of(study).memory_s}}};
}

Plan empty_plan(const v1::Study& study, const v1::Protocol& protocol) {
  return {.has_schedule = true,
          .schedule = schedule_of(study, protocol),
          .dummy_volumes = study.dummy_volumes(),
          .settings = settings_of(study)};
}

Plan from_message(const v1::Study& study, const v1::RunPlan& plan, const ModelFiles& models) {
  Plan result = empty_plan(study, protocol_of(study, plan.identity()));
  if (!has_signals(plan.identity().kind())) return result;
  result.gives_feedback = plan.identity().kind() == v1::Protocol::KIND_FEEDBACK;
  if (plan.ranges_size() != study.signals_size() || !v1::Arm::Kind_IsValid(plan.arm().kind()) ||
      (plan.arm().kind() == v1::Arm::KIND_YOKED && result.gives_feedback &&
       plan.yoked_values().empty())) {
    throw Error("the run's plan is not whole.");
  }
  result.arm = static_cast<Arm>(plan.arm().kind());
  result.yoked_values.assign(plan.yoked_values().begin(), plan.yoked_values().end());
  for (int i = 0; i < plan.sources_size(); ++i) {
    if (models[i]->space->mask.empty()) throw Error("the run's plan is not whole.");
    result.sources.push_back(source_of(study, plan.sources(i).name(), *models[i]));
  }
  for (int i = 0; i < study.signals_size(); ++i) {
    const v1::Signal& signal = study.signals(i);
    result.signals.push_back({signal.name(), rule_of(signal, plan, models),
                              range_of(signal.range()), range_of(plan.ranges(i))});
  }
  return result;
}

}  // namespace boldloop
