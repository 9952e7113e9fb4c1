#include "study/region_file.hpp"

#include "base/error.hpp"
#include "imaging/nifti_reader.hpp"
#include "offline/mask_placement.hpp"
#include "offline/person_files.hpp"
#include "store/mask_file.hpp"

namespace boldloop {
namespace {

ModelSpace template_space(const Path& path) {
  constexpr double kFinestMm = 2;
  const Image brain = read_template(path).image;
  return {.reference = resample(brain, brain.grid.coarsened(kFinestMm)).image,
          .group = GroupSpace{.any_contrast = true}};
}

ModelSpace scan_space(const Path& path, const Path& mask_path) {
  ModelSpace space{.reference = read_scan(path, {})};
  space.add_acquisition(read_acquisition(path, {}));
  const MaskFile mask = read_mask(MaskSpec::parse(mask_path));
  if (mask.looks_standard && !mask.region.grid.same_as(space.reference.grid)) {
    throw Error(
        "{}: it seems to be in a template's space. Give that as its template, in place of a "
        "reference.",
        mask_path.string());
  }
  return space;
}

}  // namespace

ModelFile make_region(const SourceFiles& files) {
  const bool in_template = !files.template_image.empty();
  ModelSpace space =
      in_template ? template_space(files.template_image) : scan_space(files.reference, files.file);
  const PlacedMask placed =
      place_masks(space, {.file = (in_template ? "template:" : "native:") + files.file.string()})
          .front();
  v1::Provenance provenance;
  if (is_nifti_name(files.reference))
    provenance.add_runs()->set_file_name(files.reference.filename());
  v1::MaskReport& report = *provenance.add_masks();
  report.set_name(placed.name);
  report.set_voxels(space.mask.size());
  report.set_coverage(placed.coverage);
  return make_region_file(space, provenance);
}

}  // namespace boldloop
