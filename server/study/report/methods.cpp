#include <map>
#include <set>

#include <fmt/format.h>

#include "store/messages.hpp"
#include "store/study/names.hpp"
#include "store/study/plan_message.hpp"
#include "store/study/same_settings.hpp"
#include "study/report/report.hpp"

namespace boldloop {
namespace {

std::string either(const std::set<std::string>& all, const char* separator = " or ") {
  return fmt::to_string(fmt::join(all, separator));
}

std::string motion_limit_text(const v1::FeedbackSettings& settings) {
  const std::string limit = fmt::format("{:g} mm", settings.motion_limit_mm());
  if (settings.restless_limit_mm() <= settings.motion_limit_mm()) return limit;
  return fmt::format("{} (or, up to {:g} mm, {:g} times the run's mean so far)", limit,
                     settings.restless_limit_mm(), MotionRule::kTimesUsual);
}

/// Of a run that version 0.3.0 computed.
std::string rest_line_sentence(const v1::FeedbackSettings& settings) {
  return fmt::format(
      "The baseline was a straight line through rest volumes alone, from {:g} s after regulation, "
      "with a memory of {:g} s; feedback was withheld until it had {:g} s of rest.",
      BlockTimes::kResponseS, settings.memory_s(), settings.baseline_s());
}

std::string baseline_sentence(const ModelFile& file, const v1::FeedbackSettings& settings) {
  const Recipe recipe = file.model ? file.model->decoder_for(/*has_schedule=*/true).recipe
                                   : Recipe{true, settings.memory_s()};
  if (!recipe.uses_blocks) {
    return fmt::format("A decoder's baseline was the mean of the run's earlier volumes{}.",
                       std::isinf(recipe.memory_s)
                           ? ""
                           : fmt::format(", with a time constant of {:g} s", recipe.memory_s));
  }
  return fmt::format(
      "A {}'s baseline was a Kalman filter of its level, its slope (memory {:g} s) and its "
      "dependence on the six parameters of head position, in which each "
      "block had a haemodynamic response of its own size; feedback was withheld until it had {:g} "
      "s of rest.",
      file.model ? "decoder" : "region", recipe.memory_s, settings.baseline_s());
}

/// What the models that the runs used say about themselves.
struct ModelFacts {
  std::set<std::string> classifiers;
  std::set<std::string> smoothing_mm;
  bool has_filter = false;
  bool has_graded_signal = false;
  bool has_template = false;
  /// A sentence for each baseline that the runs had.
  std::set<std::string> baselines;

  explicit ModelFacts(const ReportData& data) {
    std::set<std::pair<std::string, bool>> seen;
    for (const auto& [session, run] : data.counted_runs()) {
      if (!has_signals(run->plan.identity().kind())) continue;
      const v1::FeedbackSettings& settings = session->opened().settings().feedback();
      const bool had_rest_line = run->plan.software_version().empty();
      for (const v1::SourceStatus& source : run->plan.sources()) {
        if (!seen.emplace(source.hash(), had_rest_line).second) continue;
        const ModelFile file = read_model_file(model_path(session->folder(), source.hash()));
        has_template = has_template || file.space->group;
        baselines.insert(had_rest_line ? rest_line_sentence(settings)
                                       : baseline_sentence(file, settings));
        if (!file.model) continue;
        const Decoder& decoder = file.model->decoder_for(/*has_schedule=*/true);
        classifiers.insert(!file.provenance.scheduled_classifier().empty()
                               ? file.provenance.scheduled_classifier()
                               : file.provenance.classifier());
        smoothing_mm.insert(fmt::format("{:g}", decoder.smoothing_fwhm_mm));
        has_filter = has_filter || decoder.persistence_s > 0;
        has_graded_signal = has_graded_signal || decoder.feedback_gain;
      }
    }
  }
};

std::string signal_phrase(const v1::Signal& signal) {
  const std::string& first = signal.sources(0);
  if (signal.kind() == v1::Signal::KIND_PERCENT_CHANGE) {
    return fmt::format(
        "the percent signal change in the region '{}'{}", first,
        signal.sources_size() > 1 ? fmt::format(" minus that in '{}'", signal.sources(1)) : "");
  }
  if (signal.kind() == v1::Signal::KIND_CORRELATION) {
    return fmt::format("the detrended correlation between the regions '{}' and '{}' over {:g} s{}",
                       first, signal.sources(1), signal.window_s(),
                       signal.absolute() ? "" : ", less its mean in rest");
  }
  return fmt::format(
      "the {} of the model '{}'{}",
      signal.kind() == v1::Signal::KIND_PROBABILITY ? "probability" : "decision value", first,
      signal.class_name().empty() ? "" : fmt::format(" for the class '{}'", signal.class_name()));
}

std::string acquisition_sentence(const ReportData& data) {
  std::set<std::string> scans;
  std::set<std::string> versions;
  for (const SessionRecord& session : data.sessions)
    versions.insert(session.opened().software_version());
  for (const auto& [session, run] : data.counted_runs()) {
    const RunInfo info = from_message(run->start);
    const Vec3 size = info.grid.spacing_mm();
    scans.insert(fmt::format("{} voxels of {:.3g} x {:.3g} x {:.3g} mm, {}", info.grid.shape(),
                             size[0], size[1], size[2], info.acquisition.description()));
  }
  return fmt::format("Volumes ({}) were processed in real time with boldloop {}. ",
                     either(scans, "; or "), either(versions, " and "));
}

std::string feedback_sentences(const v1::Study& study, const ModelFacts& models) {
  const v1::FeedbackSettings& settings = study.feedback();
  std::string text;
  for (const v1::Condition& condition : study.conditions()) {
    const v1::Signal* const signal = find_named(study.signals(), condition.signal());
    if (signal == nullptr) continue;
    text += fmt::format(
        "In the condition '{}', participants were to {} {}, scaled so that {:g} to {:g}{} spanned "
        "the display. ",
        condition.name(), condition.down() ? "lower" : "raise", signal_phrase(*signal),
        signal->range().low(), signal->range().high(), condition.down() ? " of its reverse" : "");
  }
  if (settings.adapt_s() > 0)
    text += fmt::format(
        "That range then followed the mean and two standard deviations of recent values (time "
        "constant {:g} s), across runs and visits. ",
        settings.adapt_s());
  text +=
      settings.intermittent()
          ? fmt::format("Feedback was intermittent: the mean over each block, delayed by {:g} s. ",
                        settings.delay_s())
          : "Feedback was continuous, with a value for each volume of regulation. ";
  if (settings.smoothing_s() > 0)
    text += fmt::format("It was smoothed exponentially (time constant {:g} s). ",
                        settings.smoothing_s());
  if (models.has_graded_signal) {
    text +=
        "A decoder's values were scaled down, where needed, so that the median held-out training "
        "volume had a probability of 0.8 for its own class. ";
  }
  if (!models.baselines.empty()) text += either(models.baselines, " ") + ' ';
  return text + fmt::format(
                    "Volumes with a framewise displacement above {} entered neither baseline nor "
                    "feedback. ",
                    motion_limit_text(settings));
}

std::string arm_sentences(const v1::Study& study) {
  if (study.arms().empty()) return "All participants got real feedback.";
  std::vector<std::string> arms;
  std::vector<std::uint32_t> ratios;
  for (const v1::Arm& arm : study.arms()) {
    std::set<std::string> feedback;
    if (arm.kind() == v1::Arm::KIND_REAL) feedback = {"their own signal"};
    if (arm.kind() == v1::Arm::KIND_YOKED)
      feedback = {"another participant's values, or random ones while there was no donor"};
    for (const v1::Condition& condition : study.conditions()) {
      const v1::Signal* const control = find_named(study.signals(), condition.control());
      if (arm.kind() == v1::Arm::KIND_CONTROL && control != nullptr)
        feedback.insert(signal_phrase(*control));
    }
    arms.push_back(fmt::format("'{}' ({})", arm.name(), either(feedback)));
    ratios.push_back(arm.ratio());
  }
  return fmt::format(
      "Participants were randomised {} in permuted blocks of {} to {}. In every arm, their own "
      "motion withheld feedback.{}",
      fmt::join(ratios, ":"), study.block_size(), fmt::join(arms, " or "),
      study.blind() ? " The allocation was sealed, and the software showed operators no arm, "
                      "signal or feedback value before unblinding."
                    : "");
}

std::string donor_sentence(const ReportData& data) {
  int yoked = 0;
  int random = 0;
  for (const auto& [session, run] : data.counted_runs()) {
    if (run->plan.arm().kind() != v1::Arm::KIND_YOKED || run->plan.yoked_values().empty()) continue;
    ++yoked;
    random += run->plan.has_donor() ? 0 : 1;
  }
  return yoked == 0 ? "" : fmt::format(" Of {} yoked runs, {} had random values.", yoked, random);
}

}  // namespace

std::string schedule_text(const ReportData& data) {
  std::set<std::string> used;
  for (const auto& [session, run] : data.counted_runs())
    used.insert(run->plan.identity().protocol());
  std::string text;
  for (const v1::Protocol& protocol : data.study().protocols()) {
    if (!used.contains(protocol.name())) continue;
    std::map<std::string, std::vector<double>> lengths;
    for (const v1::Block& block : protocol.blocks())
      lengths[block.condition()].push_back(block.duration_s());
    std::vector<std::string> parts;
    for (const auto& [condition, all] : lengths) {
      const auto [least, most] = std::ranges::minmax(all);
      parts.push_back(fmt::format("{} of '{}' ({:g}{} s)", all.size(), condition, least,
                                  most - least > 0.05 ? fmt::format(" to {:g}", most) : ""));
    }
    if (!parts.empty())
      text += fmt::format("A '{}' run had {} volumes, with these blocks: {}. ", protocol.name(),
                          protocol.volumes(), fmt::join(parts, ", "));
    if (protocol.by_markers())
      text += fmt::format("The display set the blocks of a '{}' run. ", protocol.name());
  }
  return text;
}

std::string methods_paragraph(const ReportData& data) {
  const v1::Study& study = data.study();
  const ModelFacts models(data);
  std::string text = acquisition_sentence(data);
  text += fmt::format(
      "Each was realigned rigidly to the session's first steady volume, and read by trilinear "
      "interpolation. Models and masks were registered to that volume once, {}. ",
      models.has_template ? "those in a template's space by a nonlinear warp" : "rigidly");
  if (!models.classifiers.empty())
    text += fmt::format("Decoders ({}) were trained with smoothing of {} mm FWHM. ",
                        either(models.classifiers), either(models.smoothing_mm));
  if (study.dummy_volumes() > 0)
    text += fmt::format("Schedules began after {} dummy volumes. ", study.dummy_volumes());
  text += schedule_text(data) + feedback_sentences(study, models) + arm_sentences(study) +
          donor_sentence(data);
  const auto differs = [&](const SessionRecord& session) {
    return !is_same_study_file(session.opened().settings(), study);
  };
  if (const auto changed = std::ranges::count_if(data.sessions, differs); changed > 0) {
    text += fmt::format(
        " [{} of the sessions ran under an earlier study file. See the log, and each run's "
        "sidecar.]",
        changed);
  }
  return text;
}

Json denoising_section(const ReportData& data) {
  const v1::FeedbackSettings& settings = data.study().feedback();
  const ModelFacts models(data);
  const std::string none = "Not applied.";
  std::set<std::string> differential;
  for (const v1::Signal& signal : data.study().signals()) {
    if (signal.kind() == v1::Signal::KIND_PERCENT_CHANGE && signal.sources_size() > 1)
      differential.insert(fmt::format("'{}' is {}.", signal.name(), signal_phrase(signal)));
  }
  std::set<std::string> temporal;
  if (settings.smoothing_s() > 0)
    temporal.insert(
        fmt::format("Exponential, with a time constant of {:g} s.", settings.smoothing_s()));
  if (settings.intermittent()) temporal.insert("The mean over each block.");
  if (models.has_filter) temporal.insert("The decoder's forward filter.");
  std::set<std::string> spikes;
  if (settings.spike_sd() > 0)
    spikes.insert(fmt::format("A step of more than {:g} standard deviations withheld that volume.",
                              settings.spike_sd()));
  if (!models.classifiers.empty())
    spikes.insert("A step of six times a decoder's spread in training withheld that volume.");
  const std::vector<std::pair<const char*, std::string>> steps{
      {"Slice timing correction", none},
      {"Motion correction",
       fmt::format("Rigid, for each volume. Those displaced by more than {} were censored.",
                   motion_limit_text(settings))},
      {"Spatial smoothing", models.classifiers.empty()
                                ? none
                                : fmt::format("For decoders, {} mm FWHM. Not for regions.",
                                              either(models.smoothing_mm))},
      {"Drift removal",
       fmt::format("{}{}", models.baselines.empty() ? none : either(models.baselines, " "),
                   models.classifiers.empty()
                       ? ""
                       : " For decoders, each volume was divided by its global gain.")},
      {"Regression of motion parameters", none},
      {"Temporal smoothing", temporal.empty() ? none : either(temporal, " ")},
      {"Frequency filtering", none},
      {"Spike removal", spikes.empty() ? none : either(spikes, " ")},
      {"Differential region", differential.empty() ? none : either(differential, " ")},
      {"Respiratory noise", none}};
  Json rows;
  for (const auto& [step, text] : steps) rows.push_back({{"step", step}, {"text", text}});
  return rows;
}

}  // namespace boldloop
