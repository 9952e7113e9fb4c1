#include "offline/adapted_model.hpp"

#include "base/error.hpp"
#include "signal/acquisition_check.hpp"
#include "signal/source_reader.hpp"

namespace boldloop {

AdaptedModel adapt_model(const Model& model, const std::shared_ptr<const Adaptation>& adaptation,
                         const Acquisition& acquisition, bool any_phase_encoding) {
  ModelSpace space = *model.space;
  space.adaptation = adaptation;
  const auto refusal = check_phase_encoding(space, acquisition);
  if (refusal && !any_phase_encoding) throw Error("{}", refusal->reason);
  expect_phase_encoding(space, acquisition);

  const auto adapted = std::make_shared<const Model>(model.in(space));
  AdaptedModel result{.model = *adapted, .retained_weight = 1};
  for (const bool has_schedule : {false, true}) {
    const Alignment alignment =
        try_on({.kind = DecoderSource{adapted, has_schedule}}, {adaptation, &adaptation->scan});
    if (alignment.refusal) throw Error("{}", alignment.refusal->reason);
    result.lesion_weight = std::max(result.lesion_weight, alignment.lesion_weight);
    result.retained_weight = std::min(result.retained_weight, alignment.retained_weight);
  }
  return result;
}

}  // namespace boldloop
