#include "offline/continuation.hpp"

#include "base/error.hpp"

namespace boldloop {

Fit linear_part(const Model& model) {
  if (!model.has_named_maps() || model.head.activation != Head::Activation::none) {
    throw Error(
        "only a linear model can be continued, not a kernel, a network or a vote. Train on all "
        "runs together.");
  }
  Fit fit = Fit{.maps = model.effective_maps(), .head = model.head}.by_class();
  fit.maps *= static_cast<float>(model.head.gain);
  fit.head = {.biases = model.head.gain * fit.head.biases};
  return fit;
}

Model add_base(const TrainingSet& set, Model model, double base_gain) {
  Fit sum = linear_part(model);
  const Fit base = linear_part(*set.base);
  sum.maps += static_cast<float>(base_gain) * base.maps;
  sum.head.biases += base_gain * base.head.biases;

  const std::vector<Matrix> raw = set.smoothed(0);
  const Scores projections = Features(set, raw, model.drift_time_constant_s).projections(sum.maps);
  model.map_spreads = projections.array().square().colwise().mean().sqrt();
  model.smoothing_fwhm_mm = 0;  // Each part's own is in its maps now.
  model.selected = weighted_columns(sum.maps);
  model.voxel_scales = Eigen::ArrayXf::Ones(std::ssize(model.selected));
  model.maps = pick_columns(sum.maps, model.selected);
  model.head = sum.head;
  if (model.classes.empty()) {
    model.target_range = {std::min(model.target_range[0], set.base->target_range[0]),
                          std::max(model.target_range[1], set.base->target_range[1])};
  }
  return model;
}

}  // namespace boldloop
