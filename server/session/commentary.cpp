#include "session/commentary.hpp"

#include <utility>

#include "signal/acquisition_check.hpp"

namespace boldloop {

void Commentary::compare(const ModelSpace& space, const Acquisition& run) const {
  const std::string warning = acquisition_warning(space, run);
  if (!warning.empty()) log::warning(run_, "{}", warning);
}

void Commentary::note(const v1::Alignment& ruling) {
  constexpr double kLittleLoss = 0.95;
  has_ruling_ = true;
  if (ruling.has_refusal()) return;
  const log::Subject where = run_.at(ruling.volume());
  const std::string source = ruling.source().empty() ? "" : ruling.source() + ": ";
  const char* const aligned = source.empty() ? "aligned to the model" : "aligned";
  log::info(where, "{}{} (similarity {:.2f}, gain {:.2f}, {:.0f}% of the weight in view)", source,
            ruling.registered() ? aligned : "the alignment still holds", ruling.similarity(),
            ruling.gain(), 100 * ruling.retained_weight());
  if (ruling.lesion_weight() > 0) {
    log::info(where, "{}{:.0f}% of the weight is lost to the lesion", source,
              100 * ruling.lesion_weight());
  }
  if (ruling.retained_weight() < kLittleLoss) {
    log::warning(where, "{}part of the model lies outside the field of view, so values are weaker.",
                 source);
  }
}

void Commentary::note(std::uint32_t volume, const v1::Measurement& measurement) {
  const v1::Status status = measurement.status();
  const bool has_ruling = std::exchange(has_ruling_, false);
  if (status == v1::STATUS_MOVING || status == v1::STATUS_MISSING ||
      (status == last_status_ && !has_ruling))
    return;
  const v1::Status before = std::exchange(last_status_, status);
  const log::Subject where = run_.at(volume);
  if (measurement.has_refusal()) {
    if (with_refusals_) log::warning(where, "refused: {}", measurement.refusal().reason());
  } else if (has_ruling) {
    return;
  } else if (status == v1::STATUS_RECOVERING) {
    log::warning(where, "head or signal jumped; values are withheld until they recover.");
  } else if (status == v1::STATUS_BAD_VOLUME) {
    log::warning(
        where,
        "it is blank, repeats the last, or has a spike or many non-numbers; it gets no value.");
  } else if (status == v1::STATUS_OK && before != v1::STATUS_WARMING_UP) {
    log::info(where, "{}",
              before == v1::STATUS_NO_BASELINE ? "the baseline is learned" : "values resume");
  }
}

}  // namespace boldloop
