#include "signal/adaptation.hpp"

#include "imaging/masks.hpp"

namespace boldloop {

Brain Person::brain() const {
  Brain result = Brain::of(scan);
  if (!lesion.empty()) result.leave_out(lesion);
  return result;
}

Normalisation Person::normalise_to(const Brain& standard,
                                   const NormalisationOptions& options) const {
  if (warp) {
    // A transform that does not mirror yet is mirrored in the template, about its midline.
    const bool flip = mirrored != (warp->affine().linear().determinant() < 0);
    const Grid& grid = standard.image.grid;
    return judge(standard, brain(),
                 flip ? Warp::through(grid, (*warp)(Points(grid).moved(mirror()))) : *warp,
                 options);
  }
  const Affine flip = mirrored ? mirror() : Affine::Identity();
  Normalisation result = normalise(standard, brain().moved(flip), options);
  result.fixed_to_moving = result.fixed_to_moving.then(flip);
  return result;
}

AdaptationResult adapt(const ModelSpace& space, const Person& person) {
  const GroupSpace group = space.group.value_or(GroupSpace());
  const Normalisation match =
      person.normalise_to(space.brain(), {group.freedom, !group.any_contrast});
  const Image lesion = indicator(person.scan.grid, person.lesion);
  return {std::make_shared<Adaptation>(Adaptation{
              .scan = person.scan,
              .warp = match.fixed_to_moving,
              .lesion = carry_region(lesion, space.reference.grid, match.fixed_to_moving),
              .similarity = match.similarity,
              .gain = match.gain}),
          match.failure};
}

}  // namespace boldloop
