#include <set>

#include <fmt/format.h>

#include "study/report/report.hpp"

namespace boldloop {
namespace {

std::string arms_text(const ReportData& data) {
  if (data.study().arms().empty()) return "There was no control arm.";
  std::vector<std::string> arms;
  for (const v1::Arm& arm : data.study().arms()) {
    std::set<std::string> people;
    for (const auto& [session, run] : data.counted_runs()) {
      if (data.arm_of(session->opened().participant()) == arm.name())
        people.insert(session->opened().participant());
    }
    arms.push_back(data.is_blinded ? arm.name()
                                   : fmt::format("{} (n = {})", arm.name(), people.size()));
  }
  return fmt::format("Randomised to {}. See Methods.", fmt::join(arms, ", "));
}

std::string blinding_text(const ReportData& data) {
  if (!data.study().blind()) return "The study was not blinded.";
  const auto open = std::ranges::count_if(data.sessions, [](const SessionRecord& session) {
    return !session.opened().participant().empty() && !session.opened().blinded();
  });
  return fmt::format(
      "The software hid the arm from participants and operators. Sessions after unblinding: {}. "
      "The log has every use of the key.",
      open);
}

std::string display_text(const ReportData& data) {
  std::set<std::string> modalities;
  for (const auto& [session, run] : data.counted_runs()) {
    for (const auto& [volume, shown] : run->shown) modalities.insert(shown.modality());
  }
  modalities.erase("");
  return modalities.empty()
             ? ""
             : fmt::format("As the display declared: {}.", fmt::join(modalities, ", "));
}

std::string values_text(const ReportData& data) {
  std::size_t sent = 0;
  std::size_t shown = 0;
  for (const auto& [session, run] : data.counted_runs()) {
    sent += run->status.feedback_values();
    shown += run->status.shown_values();
  }
  return fmt::format(
      "{} values were sent, and a display acknowledged {}. The dataset has each as computed, as "
      "sent and as shown.",
      sent, shown);
}

}  // namespace

Json checklist_section(const ReportData& data) {
  const v1::Study& study = data.study();
  Json rows;
  const auto known = [&](const char* item, const char* topic, const std::string& text) {
    rows.push_back({{"item", item},
                    {"topic", topic},
                    {"text", text.empty() ? "Not recorded." : text},
                    {"is_open", text.empty()}});
  };
  const auto asked = [&](const char* item, const char* topic, const char* key,
                         const std::string& lead = "") {
    const auto answer = std::ranges::find(study.answers(), key, &v1::Answer::key);
    const bool is_open = answer == study.answers().end();
    rows.push_back(
        {{"item", item},
         {"topic", topic},
         {"text", lead + (is_open ? fmt::format("For the authors: {}.", key) : answer->text())},
         {"is_open", is_open}});
  };
  const std::string success = data.is_blinded ? "After unblinding." : "See Regulation success.";
  asked("1a", "Pre-registration", "preregistration");
  asked("1b", "Sample size", "sample_size");
  known("2a", "Control group", arms_text(data));
  known("2b", "Double blinding", blinding_text(data));
  known("2c", "Blind raters and analysts",
        study.blind()
            ? "Reports and the dataset held no arm, signal or feedback value before unblinding."
            : "The study was not blinded.");
  asked("2d", "Whether blinding held", "blinding_check");
  asked("2e", "Standard-of-care arm", "standard_care");
  asked("3a", "Psychosocial factors", "psychosocial");
  asked("3b", "Strategies given", "strategy_given");
  asked("3c", "Strategies used", "strategy_used");
  known("3d", "Online processing", "See Methods, and its denoising steps.");
  known("3e", "Artefacts by condition and group", "See Motion and artefacts.");
  known("4a", "Feature extraction",
        "See Methods. Each run lists the hashes of its models and regions.");
  asked("4b", "Reinforcement schedule", "schedule_reason", schedule_text(data));
  known("4c", "Feedback modality", display_text(data));
  known("4d", "Variables as shown", values_text(data));
  asked("4e", "Hardware and software", "hardware", "Methods has the sequence and the software. ");
  known("5a", "Regulation success", success);
  known("5b", "Within and between sessions", success);
  known("5c", "Against the control group",
        study.arms().empty() ? "There was no control arm." : success);
  asked("6a, 6b", "Behaviour, and its link to success", "behaviour");
  asked("7a", "Sharing", "sharing",
        "The data folder holds a BIDS dataset with all values and settings. ");
  return rows;
}

}  // namespace boldloop
