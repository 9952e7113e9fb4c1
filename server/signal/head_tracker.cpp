#include "signal/head_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "imaging/registration.hpp"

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

void HeadTracker::start_run(double repetition_time_s, const MotionRule& motion_rule) {
  run_ = {.repetition_time_s = repetition_time_s,
          .motion_rule = motion_rule,
          .window = SettlingWindow(repetition_time_s)};
  if (std::exchange(must_drop_reference_, false)) reference_.reset();
  if (reference_) reference_->from_first = Rigid::Identity();
}

Tracking HeadTracker::track(std::uint32_t number, Image volume) {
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
  return place(reference, volume, fit);
}

Tracking HeadTracker::settle(const SettlingWindow::Entry& volume) {
  const double since_s = run_.unsettled_since_s.value_or(time_of(volume.number));
  run_.unsettled_since_s = since_s;
  std::optional<std::vector<Realignment>> fits;
  bool is_new = false;
  if (run_.window.add(volume.number, volume.image)) {
    fits = fits_to_reference();
    if (fits && !run_.window.is_still(*fits)) {
      fits.reset();  // Which spares making a reference that would fail.
    } else if (!fits || std::ranges::any_of(*fits, [&](const Realignment& fit) {
                 return distance_mm(fit, volume.image->grid) >= kVerifiedMm;
               })) {
      is_new = true;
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
  std::vector<Frame> frames;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    tracking = place(*reference_, entries[i], (*fits)[i]);
    frames.insert(frames.end(), tracking.frames.begin(), tracking.frames.end());
  }
  tracking.frames = std::move(frames);
  tracking.settled_on = reference_->image;
  tracking.is_new_reference = is_new;
  run_.following = true;
  run_.unsettled_since_s.reset();
  run_.window.clear();
  return tracking;
}

std::optional<std::vector<Realignment>> HeadTracker::fits_to_reference() {
  const Grid& grid = run_.window.entries().back().image->grid;
  if (!reference_ || !reference_->image->grid.same_as(grid)) {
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
  if (!fits) return fits;
  Rigid from_first = Rigid::Identity();
  if (reference_ && run_.first_pose)
    from_first =
        register_rigid(*reference_->image, *image).fixed_to_moving * reference_->from_first;
  reference_ = {image, std::move(realigner), from_first, fits->back()};
  return fits;
}

Tracking HeadTracker::place(Reference& reference, const SettlingWindow::Entry& volume,
                            const Realignment& fit) {
  const Grid& grid = volume.image->grid;
  const Rigid pose = fit.motion * reference.from_first;
  const Rigid first = run_.first_pose.value_or(pose);
  const auto since_first = [&](const Rigid& to) {
    return HeadMotion::of(to * first.inverse(), grid);
  };
  const HeadMotion motion = since_first(pose);
  Tracking tracking{.motion = motion};
  if (run_.last_pose) {
    tracking.framewise_displacement_mm =
        framewise_displacement_mm(since_first(*run_.last_pose), motion);
  }
  reference.fit = fit;
  run_.first_pose = first;
  run_.last_pose = pose;

  const Frame frame{
      volume.number, time_of(volume.number),
      volume.image,  fit.motion,
      fit.gain,      {tracking.framewise_displacement_mm.value_or(0), run_.usual_displacement_mm},
      motion};
  if (tracking.framewise_displacement_mm) {
    // One jump must not make the run a restless one.
    const double step_mm = std::min(frame.displacement.mm, SettlingWindow::kStillMm);
    run_.usual_displacement_mm += (step_mm - run_.usual_displacement_mm) / ++run_.displacements;
  }
  tracking.latest = frame;
  if (run_.motion_rule.rejects(frame.displacement)) {
    tracking.status = Status::moving;
    return tracking;
  }
  if (frame.time_s < run_.withheld_until_s) tracking.status = Status::recovering;
  tracking.frames.push_back(frame);
  return tracking;
}

}  // namespace boldloop
