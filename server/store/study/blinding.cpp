#include "store/study/blinding.hpp"

#include <cmath>

#include "base/error.hpp"

namespace boldloop {
namespace {

/// Hides the length of an arm's name and of a donor's run.
constexpr std::size_t kPlanBlockBytes = 65536;

/// Names what stays, so that a field which is added later is hidden.
v1::Measurement without_signals(const v1::Measurement& whole) {
  v1::Measurement kept;
  kept.set_status(whole.status());
  if (whole.has_motion()) *kept.mutable_motion() = whole.motion();
  if (whole.has_refusal()) *kept.mutable_refusal() = whole.refusal();
  kept.set_condition(whole.condition());
  kept.set_is_rest(whole.is_rest());
  kept.set_high_motion(whole.high_motion());
  return kept;
}

v1::RunPlan without_arm(const v1::RunPlan& whole) {
  v1::RunPlan kept;
  *kept.mutable_key() = whole.key();
  *kept.mutable_identity() = whole.identity();
  *kept.mutable_sources() = whole.sources();
  kept.set_software_version(whole.software_version());
  return kept;
}

}  // namespace

void blind_for_display(v1::VolumeUpdate& update) {
  *update.mutable_measurement() = without_signals(update.measurement());
}

void blind_for_operator(v1::VolumeUpdate& update) {
  v1::Measurement kept = without_signals(update.measurement());
  if (update.measurement().has_quality())
    blind(*kept.mutable_quality() = update.measurement().quality());
  *update.mutable_measurement() = std::move(kept);
  update.mutable_feedback()->clear_value();
  update.mutable_feedback()->clear_score();
}

void blind(v1::Quality& quality) {
  // Their steps from one volume to the next would give the signal away.
  const auto coarse = [](double correlation) {
    return static_cast<double>(std::lround(10 * correlation)) / 10;
  };
  if (quality.has_motion_correlation())
    quality.set_motion_correlation(coarse(quality.motion_correlation()));
  if (quality.has_global_correlation())
    quality.set_global_correlation(coarse(quality.global_correlation()));
}

void seal_record(v1::JournalRecord& record, const Seal& seal) {
  if (!record.has_update() && !record.has_run_plan() && !record.has_shown()) return;
  record.set_sealed(
      seal.close(record.SerializeAsString(), record.has_run_plan() ? kPlanBlockBytes : 1));
  record.clear_arm_values();
  if (record.has_update()) blind_for_operator(*record.mutable_update());
  if (record.has_run_plan()) *record.mutable_run_plan() = without_arm(record.run_plan());
  if (record.has_shown()) record.mutable_shown()->clear_value();
}

void unseal_record(v1::JournalRecord& record, const Seal& seal) {
  if (record.sealed().empty()) return;
  const auto whole = seal.open(record.sealed());
  if (!whole || !record.ParseFromString(*whole)) {
    throw Error("it was sealed in another study's folder. Put it back beside that study.");
  }
}

}  // namespace boldloop
