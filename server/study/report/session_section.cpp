#include <set>

#include <fmt/core.h>

#include "render/picture.hpp"
#include "render/plot.hpp"
#include "render/png.hpp"
#include "store/messages.hpp"
#include "store/run_status.hpp"
#include "store/space_message.hpp"
#include "store/study/names.hpp"
#include "store/study/plan_message.hpp"
#include "study/report/report.hpp"
#include "study/report/success.hpp"
#include "study/run_tables.hpp"
#include "study/source_pictures.hpp"
#include "study/visit.hpp"

namespace boldloop {
namespace {

using Update = v1::VolumeUpdate;

Plot::Line line_of(const RunRecord& run, std::string name, std::string colour,
                   const std::function<std::optional<double>(const Update&)>& value) {
  Plot::Line line{std::move(name), std::move(colour)};
  for (const Update& update : run.updates)
    line.points.emplace_back(update.volume() * run.start.repetition_time_s(),
                             value(update).value_or(NAN));
  return line;
}

Plot plot_on_protocol(const v1::Study& study, const RunRecord& run, std::string y_label) {
  Plot plot{.x_label = "seconds since the first volume", .y_label = std::move(y_label)};
  const std::vector<std::string> conditions = names_of(study.conditions());
  for (const v1::Block& block : blocks_of(study, run)) {
    if (block.condition() == "rest") continue;
    plot.bands.push_back({block.condition(),
                          plot_colour(find_name(conditions, block.condition()).value_or(0) + 1),
                          block.onset_s(), block.onset_s() + block.duration_s()});
  }
  return plot;
}

std::vector<std::string> plots_of(const SessionRecord& session, const RunRecord& run) {
  const v1::Study& study = session.opened().settings();
  std::vector<std::string> plots;
  if (run.updates.empty()) return plots;
  if (!session.is_blinded() && run.status.feedback_values() > 0) {
    Plot plot = plot_on_protocol(study, run, "feedback");
    plot.y_includes = {0, 1};
    plot.lines = {line_of(run, "as sent", "#1c1c1c", [](const Update& update) {
      return update.feedback().has_value() ? std::optional(update.feedback().value())
                                           : std::nullopt;
    })};
    plot.lines.back().has_dots = study.feedback().intermittent();
    plots.push_back(draw(plot));
  }
  for (const v1::Signal& signal : study.signals()) {
    if (session.is_blinded() || !has_signals(run.plan.identity().kind())) break;
    Plot plot = plot_on_protocol(study, run, unit_of(signal));
    plot.lines = {line_of(run, signal.name(), plot_colour(0), [&](const Update& update) {
      return value_of(update.measurement().signals(), signal.name());
    })};
    plots.push_back(draw(plot));
  }
  Plot motion = plot_on_protocol(study, run, "displacement (mm)");
  const double limit_mm = settings_of(study).motion_rule.still_limit_mm;
  motion.y_includes = {0};
  motion.lines = {
      line_of(run, "framewise displacement", "#555",
              [](const Update& update) {
                const v1::Motion& moved = update.measurement().motion();
                return moved.has_framewise_displacement_mm()
                           ? std::optional(moved.framewise_displacement_mm())
                           : std::nullopt;
              }),
      line_of(run, "limit for a still head", "#b3261e", [&](const Update&) { return limit_mm; })};
  plots.push_back(draw(motion));
  return plots;
}

std::string latency_text(const RunRecord& run) {
  std::vector<double> all_ms;
  for (const Update& update : run.updates) {
    if (const auto ms = latency_ms(update.feedback());
        ms && update.measurement().status() == v1::STATUS_OK)
      all_ms.push_back(*ms);
  }
  return all_ms.empty() ? "n/a"
                        : fmt::format("{}, {}", number_text(quantile(all_ms, 0.5), 1),
                                      number_text(quantile(all_ms, 0.99), 1));
}

std::vector<std::string> notes_on(const RunRecord& run) {
  std::vector<std::string> notes;
  if (!run.counts())
    notes.push_back("Left out of training, yoking and statistics. " + run.status.set_aside());
  if (run.plan.arm().kind() == v1::Arm::KIND_YOKED &&
      run.plan.identity().kind() == v1::Protocol::KIND_FEEDBACK) {
    notes.push_back(run.plan.has_donor()
                        ? fmt::format("Yoked to participant {}, {}, which had {} values.",
                                      run.plan.donor().participant(), run_title(run.plan.donor()),
                                      run.plan.yoked_values_size())
                        : "Yoked to random values, as there was no donor yet.");
  }
  for (const v1::SourceStatus& source : run.plan.sources())
    notes.push_back(fmt::format("{} '{}': {:.12}", source.is_region() ? "Region" : "Model",
                                source.name(), source.hash()) +
                    fmt::format(", {}.", source.origin()) +
                    (source.override_reason().empty()
                         ? ""
                         : " Not above chance, and used regardless: " + source.override_reason()) +
                    (source.advice().empty() ? "" : " " + source.advice()));
  return notes;
}

Json run_json(const SessionRecord& session, const RunRecord& run) {
  const v1::RunStatus& status = run.status;
  const v1::RunIdentity& identity = run.plan.identity();
  const v1::Quality& quality = status.quality();
  std::vector<std::string> alarms(status.alarms().begin(), status.alarms().end());
  if (status.has_refusal()) alarms.push_back("Refused: " + status.refusal().reason());
  const int decimals = session.is_blinded() ? 1 : 2;
  return {{"ordinal", status.ordinal()},
          {"protocol", identity.number() > 0
                           ? fmt::format("{} {}", identity.protocol(), identity.number())
                           : "no protocol"},
          {"outcome", status.set_aside().empty() ? outcome_word(status.outcome()) : "set aside"},
          {"volumes", status.volumes()},
          {"values", fmt::format("{} ({})", status.feedback_values(), status.shown_values())},
          {"displacement",
           number_text(status.followed_volumes() > 0 ? status.mean_displacement_mm() : NAN)},
          {"tsnr", number_text(quality.has_tsnr() ? quality.tsnr() : NAN, 0)},
          {"with_motion",
           number_text(quality.has_motion_correlation() ? quality.motion_correlation() : NAN,
                       decimals)},
          {"with_global",
           number_text(quality.has_global_correlation() ? quality.global_correlation() : NAN,
                       decimals)},
          {"latency", latency_text(run)},
          {"notes", notes_on(run)},
          {"alarms", alarms},
          {"plots", plots_of(session, run)}};
}

std::optional<Image> reference_of(const SessionRecord& session, const v1::Alignment& alignment) {
  const auto run = std::ranges::find(session.runs(), alignment.reference_run(),
                                     [](const RunRecord& one) { return one.status.run(); });
  if (run == session.runs().end()) return std::nullopt;
  std::optional<StoredVolume> last;
  session.for_each_volume(*run, alignment.reference_volume() + 1,
                          [&](NumberedVolume volume) { last = std::move(volume.stored); });
  if (!last) return std::nullopt;
  Image image = last->decode(from_message(run->start.grid()));
  image.zero_non_numbers();
  return image;
}

void add_pictures(const SessionRecord& session, const RunRecord& run,
                  const v1::Alignment& alignment, const std::string& hash, Json& pictures) {
  const std::optional<Image> scan = reference_of(session, alignment);
  if (!scan) return;
  const ModelFile file = read_model_file(model_path(session.folder(), hash));
  std::shared_ptr<const Adaptation> adaptation = file.space->adaptation;
  if (const auto made = run.adaptations.find(alignment.source()); made != run.adaptations.end()) {
    adaptation =
        std::make_shared<Adaptation>(from_message(made->second, file.space->reference.grid));
  }
  const Warp to_scan = warp_of(alignment, adaptation.get());
  const std::string name =
      alignment.source().empty() ? "the model" : fmt::format("'{}'", alignment.source());
  const std::string outline = png_data_url(outline_picture(*file.space, *scan, to_scan));
  if (std::ranges::none_of(pictures,
                           [&](const Json& earlier) { return earlier["url"] == outline; })) {
    pictures.push_back(
        {{"url", outline},
         {"caption", fmt::format("Above, the reference image of {}. Below, run {} under that "
                                 "head's outline. Similarity {:.2f}.",
                                 name, run.status.ordinal(), alignment.similarity())}});
  }
  if (alignment.source() == kHeadCheckName) return;
  const Source source = source_of(session.opened().settings(), alignment.source(), file);
  pictures.push_back(
      {{"url", overlay_picture(*scan, weights_on(source, scan->grid, to_scan))},
       {"caption",
        fmt::format("Where {} lies in run {}, with {:.0f}% in view. Left is on the left.", name,
                    run.status.ordinal(), 100 * alignment.retained_weight())}});
}

/// Of each model and region, at its first run.
Json pictures_of(const SessionRecord& session) {
  Json pictures = Json::array();
  std::set<std::string> seen;
  for (const RunRecord& run : session.runs()) {
    if (const std::string& hash = session.opened().model_hash();
        !hash.empty() && run.status.has_alignment() && seen.insert(hash).second) {
      add_pictures(session, run, run.status.alignment(), hash, pictures);
    }
    for (const v1::Alignment& alignment : run.status.alignments()) {
      const v1::SourceStatus* const source = find_named(run.plan.sources(), alignment.source());
      const std::string& hash = source != nullptr ? source->hash() : session.opened().head();
      if (!hash.empty() && seen.insert(hash).second)
        add_pictures(session, run, alignment, hash, pictures);
    }
  }
  return pictures;
}

}  // namespace

Json session_section(const ReportData& data, const SessionRecord& session) {
  const v1::SessionOpened& opened = session.opened();
  const std::string& arm = data.arm_of(opened.participant());
  Json section{{"heading", opened.participant().empty()
                               ? "Session " + opened.session()
                               : fmt::format("Participant {}, visit {}{}{}", opened.participant(),
                                             opened.visit(), arm.empty() ? "" : ", arm ", arm)},
               {"pictures", pictures_of(session)},
               {"runs", Json::array()}};
  for (const RunRecord& run : session.runs()) section["runs"].push_back(run_json(session, run));
  return section;
}

}  // namespace boldloop
