#include "offline/mask_placement.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "imaging/anatomical_scan.hpp"
#include "imaging/masks.hpp"
#include "imaging/nifti_reader.hpp"
#include "imaging/registration.hpp"
#include "offline/person_files.hpp"
#include "store/mask_file.hpp"
#include "store/model_file.hpp"

namespace boldloop {
namespace {

using Space = MaskSpec::Space;

Space settle_space(const MaskSpec& spec, const MaskFile& mask, const ModelSpace& space,
                   const Grid& native, bool mni_given) {
  if (spec.space == (space.group ? Space::native : Space::group_template)) {
    throw Error("there is no such space here. Declare it as mni:FILE, {}:FILE or MODEL:FILE.",
                space.group ? "template" : "native");
  }
  if (spec.space != Space::undeclared) return spec.space;
  if (!space.group && (!(mask.looks_standard || mni_given) || mask.region.grid.same_as(native)))
    return Space::native;
  if (space.group && mask.region.grid.same_as(space.reference.grid)) return Space::group_template;
  throw Error("{}. Declare its space, as mni:FILE, {}:FILE or MODEL:FILE.",
              space.group ? "it is not on the template's grid"
                          : "it may be in a template's space, not the scanner's",
              space.group ? "template" : "native");
}

Warp from_model(const Path& path, const ModelSpace& space) {
  const auto source = read_model_file(path).space;
  if (source->reference.values == space.reference.values) return {};
  if (source->group.value_or(GroupSpace()).mirrors) {
    throw Error(
        "the people of {} were mirrored, so its sides are not left and right. Declare the mask in "
        "another space.",
        path.string());
  }
  if (!source->group) {
    const Registration match = register_rigid(source->reference, space.reference);
    if (!space.group && match.similarity >= kSameHeadSimilarity) return Warp(match.fixed_to_moving);
    log::info("{} is of another head, so its mask is warped", path.string());
  }
  const Normalisation match =
      normalise(source->brain(), space.brain(),
                {.same_contrast = !source->group.value_or(GroupSpace()).any_contrast});
  if (!match.failure.empty()) throw Error("{} does not fit: {}.", path.string(), match.failure);
  return match.fixed_to_moving;
}

/// The brain, and whatever else is bright.
Image signal_in(const ModelSpace& space) {
  Brain brain = space.brain();
  const float usual = brain.image.array().sum() / std::max(brain.mask.array().sum(), 1.0F);
  brain.mask.array() = brain.mask.array().max((space.reference.array() > usual / 2).cast<float>());
  return brain.mask;
}

PlacedMask carry(const MaskSpec& spec, const Image& region, const Warp& to_space,
                 const ModelSpace& space) {
  const Grid& grid = space.reference.grid;
  PlacedMask placed{spec.name(), carry_region(region, grid, to_space.inverse(grid))};
  if (placed.voxels.empty())
    throw Error("the mask covers no voxel of the scan. Check its space and size.");
  const Points own = to_space(Points(region.grid, voxels_above(region, 0.5F)))
                         .moved(grid.index_to_world.inverse());
  double in_view = 0;
  for (std::size_t i = 0; i < own.size(); ++i) in_view += grid.contains(own[i]) ? 1 : 0;
  in_view /= static_cast<double>(own.size());
  if (in_view < 0.9) {
    log::warning("{}: {:.0f}% of the mask lies outside the scan. Check its space.", placed.name,
                 100 - 100 * in_view);
  }
  // A generous mask around the whole head is mostly air, and no worse for it.
  const Image signal = signal_in(space);
  const float covered = signal.array()(placed.voxels).sum();
  const double share = covered / static_cast<double>(placed.voxels.size());
  if (share < 0.5 && covered < signal.array().sum() / 2) {
    throw Error(
        "only {:.0f}% of it has signal, where half is needed; the rest lies in dropout or outside "
        "the brain. Check its space, or scan with a shorter TE or thinner slices.",
        100 * share);
  }
  placed.coverage = in_view * share;
  return placed;
}

}  // namespace

Warp find_mni_warp(const Path& mni, const Brain& brain, const Path& t1) {
  const Brain standard = read_template(mni);
  Normalisation match;
  if (t1.empty()) {
    match = normalise(standard, brain);
  } else {
    const Image scan = read_nifti_image(t1);
    match =
        about(t1.string(), [&] { return AnatomicalScan(scan, brain); }).normalise(standard, brain);
  }
  if (!match.failure.empty())
    throw Error("{} does not fit the head: {}.", mni.string(), match.failure);
  log::info("MNI space is aligned {} (similarity {:.2f})",
            t1.empty() ? "to the EPI" : "through the T1", match.similarity);
  return match.fixed_to_moving;
}

std::vector<PlacedMask> place_masks(ModelSpace& space, const MaskOptions& options,
                                    const Grid& native, const Rigid& from_native) {
  const auto warp_from = [&](Space own, const MaskSpec& spec) {
    if (own == Space::model) return from_model(spec.model, space);
    if (own != Space::mni) return Warp(from_native);
    if (!space.from_mni && options.mni.empty())
      throw Error("a mask in MNI space needs --mni, the T1 template that it goes with.");
    if (!space.from_mni) space.from_mni = find_mni_warp(options.mni, space.brain(), options.t1);
    return space.from_mni.value_or(Warp());
  };
  const auto place = [&](const std::string& text) {
    const MaskSpec spec = MaskSpec::parse(text);
    const MaskFile mask = read_mask(spec);
    return about(spec.file.string(), [&] {
      return carry(spec, mask.region,
                   warp_from(settle_space(spec, mask, space, native, !options.mni.empty()), spec),
                   space);
    });
  };
  const auto keep_only = [&](const Image& inside) {
    std::erase_if(space.mask, [&](std::uint32_t voxel) { return inside.values[voxel] == 0; });
    if (space.mask.empty())
      throw Error("the masks share no voxel with the brain or each other. Check their spaces.");
  };

  if (space.mask.empty() && options.file.empty()) {
    // Deep regions are dim under a head array, and must not be lost to the brain's threshold.
    space.mask = options.regions.empty() ? brain_mask(space.reference)
                                         : voxels_above(space.brain().mask, 0.5F);
    if (space.mask.empty()) throw Error("no brain was found in the first run. Give --mask.");
  }
  std::vector<PlacedMask> placed{options.file.empty() ? PlacedMask{"brain", space.mask}
                                                      : place(options.file)};
  if (space.mask.empty()) space.mask = placed.front().voxels;
  keep_only(indicator(space.reference.grid, placed.front().voxels));
  if (options.regions.empty()) return placed;
  if (options.file.empty()) placed.clear();
  Image inside(space.reference.grid);
  for (const std::string& region : options.regions)
    inside.array()(placed.emplace_back(place(region)).voxels) = 1;
  keep_only(inside);
  return placed;
}

}  // namespace boldloop
