#include "offline/training_space.hpp"

#include "base/error.hpp"
#include "imaging/registration.hpp"
#include "offline/steady_volumes.hpp"
#include "signal/acquisition_check.hpp"
#include "signal/adaptation.hpp"
#include "store/bids_dataset.hpp"

namespace boldloop {

namespace {

void check(const ModelSpace& space, const RecordedRun& run, const TrainingOptions& options) {
  const auto refusal = check_phase_encoding(space, run.info.acquisition);
  if (refusal && !options.any_phase_encoding)
    throw Error("{}: {}", run.path.string(), refusal->reason);
}

ModelSpace adapted_to(ModelSpace space, const RecordedRun& run) {
  const auto [adaptation, failure] = adapt(space, {.scan = reference_volume(run)});
  if (!failure.empty())
    throw Error("{}: it does not fit the template: {}.", run.path.string(), failure);
  space.adaptation = adaptation;
  expect_phase_encoding(space, run.info.acquisition);
  return space;
}

}  // namespace

TrainingSpace make_space(const std::vector<RecordedRun>& runs, std::size_t first,
                         const TrainingOptions& options) {
  ModelSpace space =
      options.base ? *options.base->model->space : ModelSpace{reference_volume(runs[first])};
  if (space.is_for_anyone()) {
    check(space, runs[first], options);
    space = adapted_to(space, runs[first]);
  }
  for (const RecordedRun& run : runs) {
    check(space, run, options);
    space.add_acquisition(run.info.acquisition);
  }
  if (options.base) {
    return {std::make_shared<ModelSpace>(space), {{"the base model's", space.mask}}};
  }

  MaskOptions masks = options.mask;
  if (masks.t1.empty()) masks.t1 = find_t1(runs[first].path).value_or("");
  Rigid from_native = Rigid::Identity();
  if (first > 0 && (!masks.file.empty() || !masks.regions.empty())) {
    from_native = register_rigid(reference_volume(runs[0]), space.reference).fixed_to_moving;
  }
  std::vector<PlacedMask> placed = place_masks(space, masks, runs[0].info.grid, from_native);
  return {std::make_shared<ModelSpace>(std::move(space)), std::move(placed)};
}

}  // namespace boldloop
