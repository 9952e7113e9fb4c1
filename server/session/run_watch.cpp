#include "session/run_watch.hpp"

#include <cmath>

#include <fmt/core.h>

#include "store/study/names.hpp"
#include "store/study/plan_message.hpp"

namespace boldloop {

std::string RunWatch::at_start(const RunLog& run) const {
  if (study_->name().empty()) return {};
  if (run.started().protocol().kind() == v1::Protocol::KIND_UNPLANNED) {
    return "the scanner sends a run that nobody started, so it is only recorded. Open a session "
           "and start a protocol before each scan.";
  }
  const double tr_s = run.info().acquisition.repetition_time_s;
  if (is_tr_of(*study_, tr_s)) return {};
  return fmt::format(
      "the scanner's TR is {:g} s, but the study's is {:g} s. Check the sequence, and repeat the "
      "run.",
      tr_s, study_->repetition_time_s());
}

std::string RunWatch::check_trigger(std::uint32_t volume, const RunLog& run,
                                    Clock::time_point received) const {
  constexpr double kLongestExportS = 10;
  const v1::RunStarted& started = run.started();
  const auto elapsed_s = run.since_trigger_s();
  if (!elapsed_s) {
    if (!started.sends_cues()) return {};
    return "no trigger came, so no cues are sent. Check the trigger box and the display, and "
           "repeat the run.";
  }
  const double acquired_s =
      started.lead_s() + (volume + 1.0 - study_->dummy_volumes()) * study_->repetition_time_s();
  const double late_s = *elapsed_s - seconds_since(received) - acquired_s;
  if (late_s < kLongestExportS) return {};
  return fmt::format(
      "volumes come {:.0f} s later than the trigger says. Either it was a stray one, and the cues "
      "are out of step, or the export lags. Repeat the run.",
      late_s);
}

std::string RunWatch::after(const v1::VolumeUpdate& update, const RunLog& run,
                            Clock::time_point received) {
  constexpr double kStrongCorrelation = 0.55;
  constexpr int kLastingVolumes = 30;
  if (!has_checked_trigger_ &&
      update.volume() + study_->dummy_triggers() >= study_->dummy_volumes()) {
    has_checked_trigger_ = true;
    return check_trigger(update.volume(), run, received);
  }
  const v1::Protocol& protocol = run.started().protocol();
  constexpr double kLongestWithoutMarkerS = 60;
  if (protocol.by_markers() &&
      update.volume() == std::lround(kLongestWithoutMarkerS / study_->repetition_time_s()) &&
      run.markers().empty()) {
    return "no marker has come, so all of the run is rest. Check the display.";
  }
  if (const v1::Condition* condition =
          update.feedback().status() == v1::STATUS_NO_BASELINE
              ? find_named(study_->conditions(), update.feedback().condition())
              : nullptr;
      condition != nullptr && condition->role() == v1::Condition::ROLE_REGULATE) {
    return "there is no baseline, so a regulation goes without feedback until the next rest.";
  }
  const bool follows =
      std::abs(update.measurement().quality().motion_correlation()) > kStrongCorrelation;
  correlated_volumes_ = follows ? correlated_volumes_ + 1 : 0;
  return correlated_volumes_ == kLastingVolumes
             ? "the signal follows head motion. Ask the participant to lie still."
             : "";
}

std::string RunWatch::at_marker(const v1::Block& marker, std::uint32_t volumes) const {
  const double first = std::ceil(marker.onset_s() / study_->repetition_time_s() - 1e-6);
  const double missed = volumes - std::max(first + study_->dummy_volumes(), 0.0);
  if (missed < 1) return {};
  return fmt::format(
      "the marker {:?} came late, so {:.0f} of its volumes counted for the block before. Baseline "
      "and feedback may be off; consider repeating the run.",
      marker.condition(), missed);
}

std::string RunWatch::at_end(const v1::RunStatus& run) {
  if (run.identity().kind() == v1::Protocol::KIND_FEEDBACK && run.feedback_values() == 0 &&
      !run.has_refusal()) {
    return "it ended without a single feedback value. It counts, unless you set it aside with "
           "`session abort` or `session repeat`.";
  }
  if (run.volumes() >= run.planned_volumes()) return {};
  return fmt::format(
      "it ended after {} of {} volumes. It counts, unless you set it aside with `session abort` or "
      "`session repeat`.",
      run.volumes(), run.planned_volumes());
}

}  // namespace boldloop
