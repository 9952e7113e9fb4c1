#include "store/study/study_file.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "feedback/plan.hpp"
#include "scanner/volume_source.hpp"
#include "store/class_names.hpp"
#include "store/study/names.hpp"
#include "store/study/protocol_section.hpp"
#include "store/study/signal_sections.hpp"

namespace boldloop {
namespace {

void read_answers(const TomlNode& table, v1::Study& study) {
  table.expect({"preregistration", "sample_size", "blinding_check", "standard_care", "psychosocial",
                "strategy_given", "strategy_used", "schedule_reason", "hardware", "behaviour",
                "sharing"});
  for (const TomlNode& entry : table.entries()) {
    v1::Answer& answer = *study.add_answers();
    answer.set_key(folded(entry.name()));
    answer.set_text(entry.text());
  }
}

void read_scanner(const TomlNode& table, v1::Study& study) {
  table.expect({"repetition_time_s", "dummy_volumes", "dummy_triggers", "cues"});
  study.set_repetition_time_s(
      table["repetition_time_s"].number(RunInfo::kShortestTrS, RunInfo::kLongestTrS));
  const int dummies = table["dummy_volumes"].whole_number(0, 1000, 0);
  study.set_dummy_volumes(dummies);
  study.set_dummy_triggers(table["dummy_triggers"].whole_number(0, 1000, dummies));
  study.set_sends_cues(table["cues"].flag(true));
}

void read_feedback(const TomlNode& table, v1::FeedbackSettings& settings) {
  table.expect({"signal", "control", "mode", "delay_s", "baseline_s", "memory_s", "motion_limit_mm",
                "adapt_s", "smoothing_s", "spike_sd"});
  const auto off_or = [&](const char* key, double low, double high) {
    const TomlNode node = table[key];
    return node.number(0, high, 0) == 0 ? 0 : node.number(low, high);
  };
  const FeedbackSettings usual;
  settings.set_intermittent(table["mode"].choice({"continuous", "intermittent"}, 0) == 1);
  settings.set_delay_s(table["delay_s"].number(0, 10, usual.delay_s));
  settings.set_baseline_s(table["baseline_s"].number(1, 600, usual.baseline_s));
  settings.set_memory_s(table["memory_s"].number(20, 1e5, usual.memory_s));
  // A limit that is given holds for every head.
  const auto limit_mm = [&](double fallback) {
    return table["motion_limit_mm"].number(0.05, SettlingWindow::kStillMm, fallback);
  };
  settings.set_motion_limit_mm(limit_mm(usual.motion_rule.still_limit_mm));
  settings.set_restless_limit_mm(limit_mm(usual.motion_rule.restless_limit_mm));
  settings.set_adapt_s(off_or("adapt_s", 10, 1e5));
  settings.set_smoothing_s(off_or("smoothing_s", 0.1, 60));
  settings.set_spike_sd(off_or("spike_sd", 2, 100));
  if (settings.intermittent() && settings.smoothing_s() > 0) {
    table["smoothing_s"].fail("intermittent feedback is a block's mean already. Leave it out.");
  }
}

/// The condition's own choice, or else that of [feedback].
void choose_signals(const TomlNode& table, const TomlNode& feedback, const v1::Study& study,
                    v1::Condition& condition) {
  const std::vector<std::string> signals = names_of(study.signals());
  const auto either = [&](const char* key) { return table[key] ? table[key] : feedback[key]; };
  if (signals.empty()) table.fail("there is no signal to regulate. Add one as [signals.NAME].");
  condition.set_signal(signals[either("signal").choice(
      signals, signals.size() == 1 ? std::optional(0) : std::nullopt)]);
  if (const TomlNode control = either("control")) {
    condition.set_control(signals[control.choice(signals)]);
    if (condition.control() == condition.signal())
      control.fail("it is the real signal. Name another.");
  }
  condition.set_down(table["direction"].choice({"up", "down"}, 0) == 1);
}

void read_conditions(const TomlNode& file, v1::Study& study) {
  const std::vector<std::string> roles{"rest", "regulate", "show", "task"};
  study.add_conditions()->set_name("rest");
  for (const TomlNode& table : file["conditions"].entries()) {
    about(table.place(), [&] { check_plain_name(table.name(), "condition"); });
    const bool is_rest = folded(table.name()) == "rest";
    v1::Condition& condition = is_rest ? *study.mutable_conditions(0) : *study.add_conditions();
    if (!is_rest) condition.set_name(trimmed(table.name()));
    table.expect({"role", "cue", "signal", "control", "direction"});
    const auto implied = find_name(roles, table.name()).value_or(v1::Condition::ROLE_TASK);
    condition.set_role(static_cast<v1::Condition::Role>(table["role"].choice(roles, implied)));
    if (is_rest && condition.role() != v1::Condition::ROLE_REST)
      table["role"].fail("rest stays rest. Give this condition another name.");
    condition.set_cue(table["cue"].text(""));
    if (condition.role() == v1::Condition::ROLE_REGULATE) {
      choose_signals(table, file["feedback"], study, condition);
    } else if (table["signal"] || table["control"] || table["direction"]) {
      table.fail("signal, control and direction need role = \"regulate\".");
    }
  }
}

/// So that a slip shows before the localiser is scanned.
void check_classes(const TomlNode& models, const v1::Study& study) {
  if (std::ranges::count(study.protocols(), v1::Protocol::KIND_LOCALISER, &v1::Protocol::kind) == 0)
    return;
  for (const TomlNode& model : models.entries()) {
    for (const TomlNode& name : model["classes"].items()) {
      if (name.text().find('+') == std::string::npos)
        static_cast<void>(name.choice(names_of(study.conditions())));
    }
  }
}

void read_arms(const TomlNode& file, v1::Study& study) {
  const std::vector<std::string> kinds{"real", "yoked", "control"};
  int total = 0;
  for (const TomlNode& table : file["arms"].entries()) {
    table.expect({"feedback", "ratio"});
    v1::Arm& arm = *study.add_arms();
    arm.set_name(column_name(table));
    arm.set_kind(static_cast<v1::Arm::Kind>(
        table["feedback"].choice(kinds, find_name(kinds, table.name()))));
    arm.set_ratio(table["ratio"].whole_number(1, 10, 1));
    total += static_cast<int>(arm.ratio());
    for (const v1::Condition& condition : study.conditions()) {
      if (arm.kind() == v1::Arm::KIND_CONTROL && !condition.signal().empty() &&
          condition.control().empty()) {
        table.fail("the condition {:?} has no control signal. Name one as `control` in [feedback].",
                   condition.name());
      }
    }
  }
  const TomlNode allocation = file["allocation"];
  allocation.expect({"block_size", "blind"});
  if (study.arms_size() < 2) {
    if (file["arms"] || allocation)
      (allocation ? allocation : file["arms"])
          .fail("an allocation needs two arms or more, each as [arms.NAME].");
    return;
  }
  study.set_blind(allocation["blind"].flag(true));
  study.set_block_size(allocation["block_size"].whole_number(total, 1000, 2 * total));
  if (study.block_size() % total != 0)
    allocation["block_size"].fail("it must be a multiple of {}, the sum of the arms' ratios.",
                                  total);
}

}  // namespace

SourceFiles SourceFiles::of(const std::string& participant) const {
  const auto filled = [&](const Path& path) -> Path {
    return boost::ireplace_all_copy(path.string(), "{participant}", participant);
  };
  return {filled(file), filled(reference), filled(template_image)};
}

StudyFile read_study_file(const Path& path) {
  StudyFile result{.text = read_file(path, kMegabyte)};
  v1::Study& study = result.settings;
  const TomlNode file = TomlNode::parse(result.text, std::filesystem::absolute(path));
  file.expect({"name", "authors", "scanner", "models", "regions", "signals", "feedback",
               "conditions", "protocols", "arms", "allocation", "report", "outputs"});
  study.set_name(trimmed(file["name"].text()));
  if (study.name().empty()) file["name"].fail("it is empty. Name the study.");
  for (const TomlNode& author : file["authors"].items()) study.add_authors(author.text());
  read_answers(file["report"], study);
  read_scanner(file["scanner"], study);
  read_feedback(file["feedback"], *study.mutable_feedback());
  read_sources(file, result);
  read_signals(file["signals"], study);
  read_conditions(file, study);
  for (const TomlNode& table : file["protocols"].entries()) read_protocol(table, result);
  if (study.protocols().empty())
    file["protocols"].fail("there is none. Add one as [protocols.NAME].");
  check_classes(file["models"], study);
  read_arms(file, study);
  result.outputs = read_outputs(file["outputs"]);
  return result;
}

}  // namespace boldloop
