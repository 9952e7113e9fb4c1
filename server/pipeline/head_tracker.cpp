#include "pipeline/head_tracker.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "imaging/registration.hpp"
#include "pipeline/acquisition_check.hpp"

namespace boldloop {
namespace {

/// Between two volumes, any of these is a jump, which shifts every voxel's baseline: a move of
/// half a voxel, a step in gain, or a volume that no longer looks like the reference.
constexpr double kJumpMm = 1.5;
constexpr double kJumpInGain = 0.05;
constexpr double kJumpInResidual = 0.03;
/// A run keeps the session's reference if it starts this near to it and matches it this well.
constexpr double kVerifiedMm = 2;
constexpr double kVerifiedResidual = 0.04;
/// A head that creeps this far from the reference may have left the field of view.
constexpr double kWanderedMm = 10;
constexpr double kLongestSettlingS = 30;

double distance_mm(const Realignment& fit, const Grid& grid) {
  return displacement_mm(Rigid::Identity(), fit.motion, grid);
}

}  // namespace

void HeadTracker::start_run(const Acquisition& acquisition) {
  run_ = {.acquisition = acquisition, .window = SettlingWindow(acquisition.repetition_time_s)};
  if (!any_phase_encoding_) run_.refusal = check_phase_encoding(expected_, acquisition);
}

Tracking HeadTracker::track(std::uint32_t number, Image volume) {
  if (run_.refusal) return {.status = Status::refused, .refusal = run_.refusal};
  const auto previous = run_.repair.last();
  const SettlingWindow::Entry entry{.number = number, .image = run_.repair(std::move(volume))};
  if (!entry.image) return {.status = Status::bad_volume};
  if (run_.following && reference_) {
    // No scanner measures the same noise twice: the export is stuck.
    if (previous && previous->values == entry.image->values) return {.status = Status::bad_volume};
    if (auto followed = follow(*reference_, entry)) return std::move(*followed);
  }
  return settle(entry);
}

std::optional<Tracking> HeadTracker::follow(Reference& reference,
                                            const SettlingWindow::Entry& volume) {
  const Grid& grid = volume.image->grid;
  const Realignment fit = reference.realigner.align(*volume.image, reference.fit);
  const double moved_mm = displacement_mm(reference.fit.motion, fit.motion, grid);
  // After a jump, the old baseline holds only if head and signal are back where they were.
  const double leeway = run_.unsettled_since_s ? SettlingWindow::kStillMm / kJumpMm : 1;
  if (!fit.converged || moved_mm > leeway * kJumpMm ||
      std::abs(fit.gain / reference.fit.gain - 1) > leeway * kJumpInGain ||
      fit.residual > run_.usual_residual + kJumpInResidual ||
      distance_mm(fit, grid) > kWanderedMm) {
    return std::nullopt;
  }
  run_.unsettled_since_s.reset();
  run_.window.clear();
  run_.usual_residual += (fit.residual - run_.usual_residual) / 10;
  Tracking tracking = place(reference, volume, fit);
  if (tracking.framewise_displacement_mm > SettlingWindow::kStillMm && !tracking.refusal) {
    tracking.status = Status::moving;
    tracking.placements.clear();
  }
  return tracking;
}

Tracking HeadTracker::settle(const SettlingWindow::Entry& volume) {
  const double since_s = run_.unsettled_since_s.value_or(time_of(volume.number));
  run_.unsettled_since_s = since_s;
  std::optional<std::vector<Realignment>> fits;
  bool registered = false;
  if (run_.window.add(volume.number, volume.image)) {
    fits = fits_to_reference();
    if (fits && !run_.window.is_still(*fits)) {
      fits.reset();  // Which spares making a reference that would fail.
    } else if (!fits || std::ranges::any_of(*fits, [&](const Realignment& fit) {
                 return distance_mm(fit, volume.image->grid) >= kVerifiedMm;
               })) {
      registered = true;
      fits = replace_reference();
    }
  }
  if (!fits || !reference_) {
    if (time_of(volume.number) - since_s < kLongestSettlingS) {
      return {.status = run_.first_pose ? Status::recovering : Status::warming_up};
    }
    return {.status = Status::refused,
            .refusal = Refusal{.reason = fmt::format(
                                   "alignment failed: head and signal have not held still for {} "
                                   "s. Check on the participant, and that this is a BOLD series.",
                                   kLongestSettlingS)}};
  }

  const auto& entries = run_.window.entries();
  if (run_.first_pose) run_.withheld_until_s = time_of(entries.front().number) + kRecoveryS;

  run_.usual_residual = std::ranges::max(*fits, {}, &Realignment::residual).residual;
  Tracking tracking;
  std::vector<Placement> placements;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    tracking = place(*reference_, entries[i], (*fits)[i]);
    placements.insert(placements.end(), tracking.placements.begin(), tracking.placements.end());
  }
  tracking.placements = std::move(placements);
  tracking.alignment = reference_->alignment;
  tracking.alignment->volume = volume.number;
  tracking.alignment->registered = registered;
  tracking.alignment->reference = reference_->image;
  tracking.alignment->gain *= fits->back().gain;
  if (tracking.alignment->adaptation && !expected_.adaptation) {
    expected_.adaptation = tracking.alignment->adaptation;
    expect_phase_encoding(expected_, run_.acquisition);
  }
  run_.following = true;
  run_.unsettled_since_s.reset();
  run_.window.clear();
  return tracking;
}

std::optional<std::vector<Realignment>> HeadTracker::fits_to_reference() {
  const Grid& grid = run_.window.entries().back().image->grid;
  if (!reference_ || reference_->alignment.refusal || !reference_->image->grid.same_as(grid)) {
    return std::nullopt;
  }
  auto fits = run_.window.fits(reference_->realigner);
  const auto matches = [](const Realignment& fit) { return fit.residual < kVerifiedResidual; };
  return fits && std::ranges::all_of(*fits, matches) ? fits : std::nullopt;
}

std::optional<std::vector<Realignment>> HeadTracker::replace_reference() {
  const auto image = run_.window.entries().back().image;
  Realigner realigner(*image);
  auto fits = run_.window.fits_if_still(realigner);
  if (fits) reference_ = {image, std::move(realigner), align(*image), fits->back()};
  return fits;
}

Alignment HeadTracker::align(const Image& reference) {
  if (check_) return check_->align(reference);
  if (!reference_ || !run_.first_pose) return {};
  return {.model_to_reference = register_rigid(*reference_->image, reference).fixed_to_moving *
                                reference_->alignment.model_to_reference};
}

Tracking HeadTracker::place(Reference& reference, const SettlingWindow::Entry& volume,
                            const Realignment& fit) {
  const Grid& grid = volume.image->grid;
  const Rigid pose = fit.motion * reference.alignment.model_to_reference;
  const Rigid first = run_.first_pose.value_or(pose);
  const auto since_first = [&](const Rigid& to) {
    return HeadMotion::of(to * first.inverse(), grid);
  };
  const HeadMotion motion = since_first(pose);
  Tracking tracking{.refusal = reference.alignment.refusal, .motion = motion};
  if (run_.last_pose) {
    tracking.framewise_displacement_mm =
        framewise_displacement_mm(since_first(*run_.last_pose), motion);
  }
  reference.fit = fit;
  run_.first_pose = first;
  run_.last_pose = pose;

  if (tracking.refusal) {
    tracking.status = Status::refused;
    return tracking;
  }
  if (time_of(volume.number) < run_.withheld_until_s) tracking.status = Status::recovering;
  tracking.placements.push_back({volume.number, time_of(volume.number), volume.image,
                                 reference.alignment.adaptation, pose,
                                 reference.alignment.gain * fit.gain, fit.motion, fit.gain,
                                 tracking.framewise_displacement_mm.value_or(0)});
  tracking.latest = tracking.placements.back();
  return tracking;
}

bool HeadTracker::allow_other_head() {
  if (!reference_ || !check_) return false;
  const auto& refusal = reference_->alignment.refusal;
  if (!refusal || refusal->cause != Refusal::Cause::other_head) return false;
  check_->allow(reference_->image);
  reference_->alignment = check_->align(*reference_->image);
  run_.following = false;
  return true;
}

void HeadTracker::allow_phase_encoding() {
  any_phase_encoding_ = true;
  run_.refusal.reset();
}

}  // namespace boldloop
