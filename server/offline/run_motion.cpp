#include "offline/run_motion.hpp"

#include "base/error.hpp"
#include "imaging/registration.hpp"
#include "offline/steady_volumes.hpp"
#include "signal/volume_repair.hpp"

namespace boldloop {
SettlingWindow::Entry find_reference(const RecordedRun& run, std::optional<std::uint32_t> number) {
  if (!number) {
    const auto steady = first_steady_volumes(run);
    if (!steady.empty()) return steady.front();
  }
  VolumeRepair repair;
  const auto source = run.open();
  while (const auto volume = source->next()) {
    const auto image = repair(volume->stored.decode(run.info.grid));
    if (image && number.value_or(volume->number) == volume->number) {
      return {.number = volume->number, .image = image};
    }
  }
  throw Error(
      "{}: the reference volume is blank, or not among its volumes 0 to {}. Choose "
      "another with --reference-volume.",
      run.path.string(), run.volume_count - 1);
}

RunMotion estimate_motion(const RecordedRun& run, std::optional<std::uint32_t> reference_volume,
                          const MotionVisitor& visit) {
  // From here on the realigner may have lost the head, and registration has the last word.
  constexpr double kDoubtfulResidual = 0.1;
  constexpr double kDoubtfulStepMm = 5;
  const Grid& grid = run.info.grid;
  const auto reference = find_reference(run, reference_volume);
  RunMotion result{.reference_volume = reference.number};
  result.motion.resize(run.volume_count);
  Realigner realigner(*reference.image);
  Realignment last;
  VolumeRepair repair;
  const auto source = run.open();
  while (const auto volume = source->next()) {
    const auto image = repair(volume->stored.decode(grid));
    if (!image) continue;
    Realignment fit;
    if (volume->number != reference.number) fit = realigner.align(*image, last);
    if (!fit.converged || fit.residual > kDoubtfulResidual ||
        framewise_displacement_mm(last.motion, fit.motion, grid) > kDoubtfulStepMm) {
      const Registration match = register_rigid(*reference.image, *image);
      if (match.similarity < kSameHeadSimilarity) continue;
      fit.motion = match.fixed_to_moving;
    }
    result.motion[volume->number] = HeadMotion::of(fit.motion, grid);
    if (visit) visit(volume->number, *image, fit.motion);
    last = fit;
  }
  return result;
}

}  // namespace boldloop
