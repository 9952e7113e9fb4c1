#include "session/commentary.hpp"

#include "base/log.hpp"
#include "pipeline/acquisition_check.hpp"

namespace boldloop {
namespace {

void note_alignment(const std::string& where, const Alignment& alignment) {
  constexpr double kLittleLoss = 0.95;
  log::info("{}: {} (similarity {:.2f}, gain {:.2f}, {:.0f}% of the weight in view)", where,
            alignment.registered ? "aligned to the model" : "the alignment still holds",
            alignment.similarity, alignment.gain, 100 * alignment.retained_weight);
  if (alignment.lesion_weight > 0) {
    log::info("{}: {:.0f}% of the weight is lost to the lesion", where,
              100 * alignment.lesion_weight);
  }
  if (alignment.retained_weight < kLittleLoss) {
    log::warning("{}: part of the model lies outside the field of view, so values are weaker.",
                 where);
  }
}

}  // namespace

void Commentary::compare(const ModelSpace& space, const Acquisition& run) const {
  const std::string warning = acquisition_warning(space, run);
  if (!warning.empty()) log::warning("{}: {}", run_name_, warning);
}

void Commentary::note(std::uint32_t volume, const Measurement& measurement) {
  const Status status = measurement.status;
  if (status == Status::moving || (status == last_status_ && !measurement.alignment)) return;
  const std::string where = fmt::format("{}, volume {}", run_name_, volume);
  if (measurement.refusal) {
    if (with_refusals_) log::warning("{}: refused: {}", where, measurement.refusal->reason);
  } else if (measurement.alignment) {
    note_alignment(where, *measurement.alignment);
  } else if (status == Status::recovering) {
    log::warning("{}: head or signal jumped; values are withheld until they recover.", where);
  } else if (status == Status::bad_volume) {
    log::warning(
        "{}: it is blank, repeats the last, or has a spike or many non-numbers; it gets no value.",
        where);
  } else if (status == Status::ok) {
    log::info("{}: values resume", where);
  }
  last_status_ = status;
}

}  // namespace boldloop
