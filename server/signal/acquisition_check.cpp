#include "signal/acquisition_check.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

namespace boldloop {
namespace {

/// Whether the run's value is known, and a fifth away from every known one of the model.
bool stands_out(const ModelSpace& space, const Acquisition& run, double Acquisition::* value) {
  bool any_known = false;
  for (const Acquisition& own : space.acquisitions) {
    if (own.*value == 0) continue;
    if (std::abs(run.*value / own.*value - 1) <= 0.2) return false;
    any_known = true;
  }
  return any_known && run.*value > 0;
}

}  // namespace

std::optional<Refusal> check_phase_encoding(const ModelSpace& space, Acquisition run) {
  const std::string name = run.phase_encoding_name();
  if (space.adaptation && space.adaptation->is_mirrored()) run.phase_encoding.x() *= -1;
  const Acquisition* unlike = nullptr;
  for (const Acquisition& own : space.acquisitions) {
    if (own.phase_encoding.isZero()) continue;
    if (!own.is_distorted_unlike(run)) return std::nullopt;
    unlike = &own;
  }
  if (unlike == nullptr) return std::nullopt;
  return Refusal{.cause = Refusal::Cause::phase_encoding,
                 .reason = fmt::format(
                     "its phase encoding is {}, but the model's is {}, so the brain is distorted "
                     "another way. Scan as in training. To go on regardless, add "
                     "--allow-phase-encoding, or live use `session allow-phase-encoding`.",
                     name, unlike->phase_encoding_name())};
}

void expect_phase_encoding(ModelSpace& space, Acquisition scan) {
  if (scan.phase_encoding.isZero()) return;
  if (space.adaptation && space.adaptation->is_mirrored()) scan.phase_encoding.x() *= -1;
  for (const Acquisition& trained : std::exchange(space.acquisitions, {})) {
    space.add_acquisition(
        {trained.repetition_time_s, trained.echo_time_ms, scan.phase_encoding, scan.has_polarity});
  }
}

std::string acquisition_warning(const ModelSpace& space, const Acquisition& run) {
  const bool echo_differs = stands_out(space, run, &Acquisition::echo_time_ms);
  if (!echo_differs && !stands_out(space, run, &Acquisition::repetition_time_s)) return {};
  return fmt::format("it has {}; the model was trained at {}. {}", run.description(),
                     space.acquisitions.front().description(),
                     echo_differs ? "Another TE changes the size of responses, and so of values."
                                  : "Its filters count in seconds, and follow the new TR.");
}

}  // namespace boldloop
