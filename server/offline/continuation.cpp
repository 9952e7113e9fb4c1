#include "offline/continuation.hpp"

#include "base/error.hpp"

namespace boldloop {

Fit linear_part(const Decoder& decoder, const ModelSpace& space) {
  if (!decoder.has_named_maps() || decoder.head.activation != Head::Activation::none) {
    throw Error(
        "only a linear model can be continued, not a kernel, a network or a vote. Train on all "
        "runs together.");
  }
  Fit fit = Fit{.maps = decoder.effective_maps(space), .head = decoder.head}.by_class();
  fit.maps *= static_cast<float>(decoder.head.gain);
  fit.head = {.biases = decoder.head.gain * fit.head.biases};
  return fit;
}

Decoder add_base(const TrainingSet& set, Decoder decoder, double base_gain) {
  Fit sum = linear_part(decoder, *set.space);
  const Fit base = linear_part(set.base_decoder(), *set.space);
  sum.maps += static_cast<float>(base_gain) * base.maps;
  sum.head.biases += base_gain * base.head.biases;

  const std::vector<Matrix> raw = set.smoothed(0);
  const Scores projections = Features(set, raw, decoder.recipe).projections(sum.maps);
  decoder.map_spreads = projections.array().square().colwise().mean().sqrt();
  decoder.smoothing_fwhm_mm = 0;  // Each part's own is in its maps now.
  decoder.selected = weighted_columns(sum.maps);
  decoder.voxel_scales = Eigen::ArrayXf::Ones(std::ssize(decoder.selected));
  decoder.maps = pick_columns(sum.maps, decoder.selected);
  decoder.head = sum.head;
  return decoder;
}

}  // namespace boldloop
