#include "cli/map_options.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "offline/maps/kernel_map.hpp"

namespace boldloop::cli {
namespace {

const std::vector<std::string> kMethods{"glm", "correlation", "cca", "kcca"};

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  for (const Kernel& kernel : cca_kernels()) names.emplace_back(kernel.name);
  return names;
}

/// Kernel CCA finds known activation best, but only among many voxels that do not respond.
MapMethod usual_method(const std::vector<RecordedRun>& runs, const MaskOptions& mask) {
  std::size_t volumes = 0;
  for (const RecordedRun& run : runs) volumes += run.volume_count;
  const bool whole_brain =
      mask.file.empty() && mask.regions.empty() && !runs.front().info.grid.thin_axis();
  return whole_brain && volumes <= KernelMap::kMaxVolumes ? MapMethod::kcca : MapMethod::glm;
}

}  // namespace

void MethodArguments::declare(Command command) {
  command
      .option("--method", "NAME", method,
              "glm, correlation, cca or kcca. By default kcca for the whole brain, and glm within "
              "a mask.")
      .one_of(kMethods);
  command
      .option("--fwhm-mm", "MM", fwhm_mm,
              "The width of the smoothing or the filters; by default two voxels.")
      .range(0, 20);
  command.flag("--plain-ar1", plain_noise,
               "For glm: estimate serial correlation as nilearn does, which gives higher z and too "
               "many false positives.");
  command.flag("--constrained", constrained,
               "For cca: keep the centre voxel's weight the largest, and none negative.");
  command
      .option("--kernel", "NAME", kernel,
              "For kcca: " + listed(kernel_names()) + ". By default linear.")
      .one_of(kernel_names());
  command
      .option("--reconstruction", "NAME", reconstruction,
              "For kcca: derivative (the default) or pseudo-inverse.")
      .one_of({"derivative", "pseudo-inverse"});
  command.option("--parameters", "A,B,C", parameters, "For kcca: fix the kernel's parameters.")
      .comma_separated()
      .range(-1000, 1000);
  command.option("--gamma", "GAMMA", gamma, "For kcca: fix the regularisation; untuned, it is 1.")
      .range(1e-6, 1e6);
  command
      .option("--draws", "COUNT", draws,
              "For kcca: how many settings to try by voxel shuffling; by default 40 for a kernel "
              "with free parameters, else none.")
      .range(0, 1000);
  command.option("--alpha", "RATE", alpha, "The thresholds' error rate.").range(1e-6, 0.25);
}

std::string method_name(MapMethod method) { return kMethods[static_cast<int>(method)]; }

MapOptions MethodArguments::options(const std::vector<RecordedRun>& runs,
                                    const MaskOptions& mask) const {
  constexpr int kUsualDraws = 40;
  MapOptions result{.method = method.empty()
                                  ? usual_method(runs, mask)
                                  : static_cast<MapMethod>(find_name(kMethods, method).value_or(0)),
                    .fwhm_mm = fwhm_mm.value_or(2 * runs.front().info.grid.spacing_mm().minCoeff()),
                    .plain_noise = plain_noise,
                    .constrained = constrained,
                    .gamma = gamma,
                    .fixed_parameters = !parameters.empty(),
                    .alpha = alpha};
  if (plain_noise && result.method != MapMethod::glm)
    throw Error("--plain-ar1 needs --method glm.");
  if (constrained && result.method != MapMethod::cca)
    throw Error("--constrained needs --method cca.");
  if (result.method != MapMethod::kcca &&
      (!kernel.empty() || !reconstruction.empty() || !parameters.empty() || gamma || draws)) {
    throw Error(
        "--kernel, --reconstruction, --parameters, --gamma and --draws need --method kcca.");
  }
  const Kernel& chosen = cca_kernels()[find_name(kernel_names(), kernel).value_or(0)];
  const bool free = chosen.parameter_count > 0 && parameters.empty();
  result.draws = draws.value_or(free ? kUsualDraws : 0);
  if (free ? result.draws == 0 : std::ssize(parameters) != chosen.parameter_count) {
    throw Error(
        "the {} kernel takes {} --parameters. Leave out that option and --draws to have them "
        "tuned.",
        chosen.name, chosen.parameter_count);
  }
  result.kernel.kernel = &chosen;
  std::ranges::copy(parameters, result.kernel.parameters.begin());
  if (reconstruction == "pseudo-inverse")
    result.kernel.reconstruction = Reconstruction::pseudo_inverse;
  return result;
}

}  // namespace boldloop::cli
