#include "cli/session_summary.hpp"

#include <fmt/core.h>

#include "store/run_status.hpp"

namespace boldloop::cli {
namespace {

std::string alignment_text(const v1::RunStatus& run) {
  if (run.has_refusal()) return "; refused: " + run.refusal().reason();
  if (!run.has_alignment()) return {};
  v1::Alignment worst = run.alignment();
  for (const v1::Alignment& one : run.alignments()) {
    worst.set_similarity(std::min(worst.similarity(), one.similarity()));
    worst.set_retained_weight(std::min(worst.retained_weight(), one.retained_weight()));
  }
  return fmt::format("; similarity {:.2f}, {:.0f}% of the weight in view{}", worst.similarity(),
                     100 * worst.retained_weight(),
                     worst.lesion_weight() > 0
                         ? fmt::format(", {:.0f}% lost to the lesion", 100 * worst.lesion_weight())
                         : "");
}

std::string quality_text(const v1::RunStatus& run) {
  const v1::Quality& quality = run.quality();
  std::string text = fmt::format("mean displacement {:.2f} mm, {} high-motion volumes",
                                 run.mean_displacement_mm(), run.high_motion_volumes());
  if (quality.has_tsnr()) text += fmt::format(", tSNR {:.0f}", quality.tsnr());
  if (quality.has_motion_correlation())
    text += fmt::format("; r with motion {:.2f}, with the global signal {:.2f}",
                        quality.motion_correlation(), quality.global_correlation());
  return text + fmt::format("; the latest volume's DVARS is {:.1f}%, and its global signal {:.0f}",
                            quality.dvars_percent(), quality.global_signal());
}

std::string progress_text(const v1::RunStatus& run) {
  const std::string outcome = outcome_word(run.outcome());
  if (!run.has_identity())
    return fmt::format("{}, {} of {} volumes with a value", outcome, run.decided_volumes(),
                       run.volumes());
  const std::string planned =
      run.planned_volumes() > 0 ? fmt::format(" of {}", run.planned_volumes()) : "";
  const bool waits = run.volumes() == 0 && run.outcome() == v1::RUN_OUTCOME_UNSPECIFIED;
  return fmt::format(
      "{}, {}{} volumes{}", waits ? "waiting for the scanner" : outcome, run.volumes(), planned,
      run.feedback_values() > 0 ? fmt::format(", {} feedback values ({} shown)",
                                              run.feedback_values(), run.shown_values())
                                : "");
}

}  // namespace

void print_run_summary(const v1::RunStatus& run, const char* indent) {
  const v1::RunIdentity& identity = run.identity();
  fmt::print("{}Run {} ({}): {}{}\n", indent, run.ordinal(),
             identity.number() > 0 ? fmt::format("{} {}", identity.protocol(), identity.number())
                                   : run.run(),
             progress_text(run), alignment_text(run));
  if (!run.set_aside().empty()) fmt::print("{}  Set aside: {:?}\n", indent, run.set_aside());
  if (run.missing_volumes() > 0)
    fmt::print("{}  Missing: {} of those volumes never came\n", indent, run.missing_volumes());
  if (run.has_quality() && run.followed_volumes() > 0)
    fmt::print("{}  Quality: {}\n", indent, quality_text(run));
  for (const std::string& advice : run.advice()) fmt::print("{}  Note on {}\n", indent, advice);
  for (const std::string& alarm : run.alarms()) fmt::print("{}  ALARM: {:?}\n", indent, alarm);
}

void print_source_summary(const v1::SourceStatus& source, const char* indent) {
  fmt::print("{}{} {}: {:.12}", indent, source.is_region() ? "Region" : "Model", source.name(),
             source.hash());
  if (source.hash().empty())
    fmt::print("{}",
               source.origin().empty() ? "none yet" : source.origin() + ", once a run needs it");
  if (source.has_validation_accuracy()) {
    fmt::print(", accuracy {:.2f}{} ({}; chance is {:.2f})", source.validation_accuracy(),
               source.scored_on().empty() ? "" : " on the localiser",
               source.has_p_value() ? fmt::format("p = {:.4f}", source.p_value()) : "optimistic",
               source.chance());
  }
  if (source.has_motion_accuracy())
    fmt::print(", from motion alone {:.2f} (p = {:.4f})", source.motion_accuracy(),
               source.motion_p_value());
  if (!source.hash().empty() && !source.is_above_chance()) fmt::print("; NOT ABOVE CHANCE");
  fmt::print("\n");
  if (!source.advice().empty()) fmt::print("{}  {}\n", indent, source.advice());
}

void print_session_summary(const v1::SessionStatus& session) {
  fmt::print("Session {}", session.session());
  if (!session.model_hash().empty()) fmt::print(", model {:.12}", session.model_hash());
  if (!session.participant().empty())
    fmt::print(": participant {}, visit {}", session.participant(), session.visit());
  fmt::print("{}\n", session.blinded() ? ", blinded" : "");
  if (!session.journal_failure().empty())
    fmt::print("  NOT RECORDED: {}\n", session.journal_failure());
  if (session.is_disk_slow())
    fmt::print("  SLOW DISK: what comes now cannot be recovered after a crash\n");
  if (!session.export_failure().empty())
    fmt::print("  NOT EXPORTED: {}\n", session.export_failure());
  for (const v1::SourceStatus& source : session.sources()) print_source_summary(source, "  ");
  for (const v1::RunStatus& run : session.runs()) print_run_summary(run, "  ");
}

}  // namespace boldloop::cli
