#include "cli/map_summary.hpp"

#include <fmt/format.h>

#include "cli/map_options.hpp"

namespace boldloop::cli {

Json map_json(const MapData& data, const ActivationMap& map, const MapOptions& options) {
  Json summary{{"method", method_name(options.method)},
               {"fwhm_mm", options.fwhm_mm},
               {"runs", data.runs.size()},
               {"voxels", map.scores.size()},
               {"censored_volumes", 0},
               {"peak", map.scores.maxCoeff()},
               {"thresholds",
                {{"uncorrected", map.thresholds.uncorrected},
                 {"fdr", map.thresholds.fdr},
                 {"fwe", map.thresholds.fwe}}}};
  for (const MapRun& run : data.runs)
    summary["censored_volumes"] = summary["censored_volumes"].get<int>() + run.censored_volumes;
  if (map.glm) summary["degrees_of_freedom"] = map.glm->degrees_of_freedom;
  if (map.kernel) {
    const auto& [kernel, parameters, gamma, reconstruction] = *map.kernel;
    summary.update({{"kernel", kernel->name},
                    {"parameters",
                     std::vector(parameters.begin(), parameters.begin() + kernel->parameter_count)},
                    {"gamma", gamma}});
  }
  return summary;
}

Json clusters_json(const std::vector<Cluster>& clusters) {
  Json list = Json::array();
  for (const auto& [voxels, peak, at, centre] : clusters) {
    list.push_back({{"voxels", voxels.size()},
                    {"peak", peak},
                    {"peak_mm", {at.x(), at.y(), at.z()}},
                    {"centre_mm", {centre.x(), centre.y(), centre.z()}}});
  }
  return list;
}

void print_map_summary(const Json& summary, const ActivationMap& map, const MapFiles& files) {
  const auto text = [](double threshold) {
    return std::isinf(threshold) ? "out of reach" : fmt::format("{:.3g}", threshold);
  };
  fmt::print("Method      {} at {:.3g} mm, on {} voxels of {} run(s); {} volumes are censored\n",
             summary["method"].get<std::string>(), summary["fwhm_mm"].get<double>(),
             map.scores.size(), summary["runs"].get<int>(), summary["censored_volumes"].get<int>());
  if (map.kernel) {
    const auto parameters = summary["parameters"].get<std::vector<double>>();
    fmt::print("Kernel      --kernel {} --gamma {:.6g}{}{:.6g}\n", map.kernel->kernel->name,
               map.kernel->gamma, parameters.empty() ? "" : " --parameters ",
               fmt::join(parameters, ","));
  }
  fmt::print(
      "Peak        {:.3g}{}\n", map.scores.maxCoeff(),
      map.glm ? fmt::format(" (z, from {} degrees of freedom)", map.glm->degrees_of_freedom) : "");
  fmt::print("Thresholds  family-wise {}, FDR {}, uncorrected {}\n", text(map.thresholds.fwe),
             text(map.thresholds.fdr), text(map.thresholds.uncorrected));
  for (const auto& [name, area] :
       summary.value("partial_roc_area", Json::object()).get<std::map<std::string, double>>()) {
    fmt::print("ROC area    {:.3f} against the {}; chance is 0.05\n", area, name);
  }
  fmt::print("Mask        {}: {} clusters above {}\nPicture     {}\n\n", files.mask.string(),
             summary["clusters"].size(), text(summary["threshold"]), files.picture.string());
}

}  // namespace boldloop::cli
