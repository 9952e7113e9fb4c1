#include "study/source_pictures.hpp"

#include "offline/weight_images.hpp"
#include "render/alignment_picture.hpp"
#include "store/fields.hpp"

namespace boldloop {

Warp warp_of(const v1::Alignment& alignment, const Adaptation* adaptation) {
  const Affine to_reference = fields::affine_of(alignment.model_to_reference(), "alignment");
  return adaptation != nullptr ? adaptation->warp.then(to_reference) : Warp(to_reference);
}

std::string outline_picture(const ModelSpace& space, const Image& scan, const Warp& to_scan) {
  return alignment_picture(space.brain(), scan, Image(scan.grid, 1), to_scan);
}

Image weights_on(const Source& source, const Grid& scan, const Warp& to_scan) {
  return resample(weight_images(source).front(), scan, to_scan.inverse(scan)).zero_outside();
}

}  // namespace boldloop
