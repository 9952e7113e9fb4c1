#include "offline/adapted_model.hpp"

#include "base/error.hpp"
#include "pipeline/acquisition_check.hpp"
#include "pipeline/decoder.hpp"

namespace boldloop {

AdaptedModel adapt_model(const Model& model, const std::shared_ptr<const Adaptation>& adaptation,
                         const Acquisition& acquisition, bool any_phase_encoding) {
  ModelSpace space = *model.space;
  space.adaptation = adaptation;
  const auto refusal = check_phase_encoding(space, acquisition);
  if (refusal && !any_phase_encoding) throw Error("{}", refusal->reason);
  expect_phase_encoding(space, acquisition);

  const Model adapted = model.in(space);
  Projector projector(space, adapted.effective_maps());
  Alignment alignment;
  weigh(adapted, projector,
        {.image = std::make_shared<Image>(adaptation->scan), .adaptation = adaptation}, alignment);
  if (alignment.refusal) throw Error("{}", alignment.refusal->reason);
  return {adapted, alignment.lesion_weight, alignment.retained_weight};
}

}  // namespace boldloop
