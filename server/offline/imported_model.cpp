#include "offline/imported_model.hpp"

#include <numeric>

#include "base/error.hpp"
#include "imaging/masks.hpp"
#include "imaging/nifti_reader.hpp"
#include "offline/weight_images.hpp"
#include "store/class_names.hpp"

namespace boldloop {
namespace {

/// A row for each volume of the file.
Matrix read_weights(const ImportOptions& options, const Grid& grid) {
  NiftiReader reader(options.weights);
  const std::size_t count = reader.header().volume_count;
  if (!reader.header().grid.same_as(grid)) {
    throw Error(
        "{}: its grid ({}) is not the reference's ({}). Give the volume that the training data "
        "were aligned to.",
        options.weights.string(), reader.header().grid.shape(), grid.shape());
  }
  if (reader.header().intent_name == kNotClassMaps) {
    throw Error("{}: its maps do not each stand for a class. Use the model that they came from.",
                options.weights.string());
  }
  if (count != options.classes.size() && (count != 1 || options.classes.size() != 2)) {
    throw Error("{}: it has {} maps for {} classes. Give one map for two classes, or one for each.",
                options.weights.string(), count, options.classes.size());
  }
  Matrix weights(count, grid.voxel_count());
  for (auto row : weights.rowwise()) {
    const Image map = reader.next().value_or(StoredVolume()).decode(grid);
    row = map.array().isFinite().select(map.array() * static_cast<float>(options.scale), 0);
  }
  return weights;
}

}  // namespace

TrainedModel import_model(const ImportOptions& options) {
  check_class_names(options.classes);
  Image reference = read_nifti_image(options.reference);
  reference.zero_non_numbers();
  const Matrix whole = read_weights(options, reference.grid);
  Image used(reference.grid);
  used.array() = whole.cwiseAbs().colwise().sum();
  const VoxelList mask = voxels_above(used, 0);
  if (mask.empty())
    throw Error("{}: all its weights are zero. Check the file and --scale.",
                options.weights.string());
  if (!options.biases.empty() && std::ssize(options.biases) != whole.rows()) {
    throw Error("there are {} biases for {} maps. Give one for each.", options.biases.size(),
                whole.rows());
  }

  const Scores weights = whole(Eigen::all, mask).cast<double>();
  const Eigen::VectorXd intensities = reference.array()(mask).cast<double>();
  Eigen::VectorXd biases = Eigen::VectorXd::Zero(weights.rows());
  std::ranges::copy(options.biases, biases.begin());
  if (options.raw) biases += weights * intensities;
  // Without training data: what a change of 1% in every voxel could do at most.
  const Eigen::ArrayXd spreads = weights.cwiseAbs() * intensities.cwiseAbs() / 100;
  if ((biases.array().abs() > 2 * spreads).any()) {
    throw Error(
        "{}: no brain signal could outweigh its bias. Check the bias's sign, --scale and --raw, "
        "and that the weights act on scanner intensities, not on standardised ones.",
        options.weights.string());
  }

  Decoder decoder{.recipe = {.memory_s = options.drift_s},
                  .selected = Indices(mask.size()),
                  .voxel_scales = Eigen::ArrayXf::Ones(std::ssize(mask)),
                  .maps = weights.cast<float>().sparseView(),
                  .map_spreads = spreads,
                  .head = {.biases = biases, .paired_classes = weights.rows() == 1 ? 2 : 0},
                  .sharpness = options.sharpness};
  std::iota(decoder.selected.begin(), decoder.selected.end(), 0);
  TrainedModel result{.model = {.space = std::make_shared<ModelSpace>(ModelSpace{reference, mask}),
                                .classes = options.classes,
                                .unscheduled = decoder}};
  // The weights were fitted under neither of our baselines, so a study gives them its usual one.
  decoder.recipe = {.uses_blocks = true, .memory_s = kDecoderMemoryS};
  result.model.scheduled = std::move(decoder);
  result.provenance.set_classifier("imported");
  return result;
}

}  // namespace boldloop
