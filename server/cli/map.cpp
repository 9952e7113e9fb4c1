#include <algorithm>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/map_options.hpp"
#include "cli/map_summary.hpp"
#include "store/mask_file.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  std::vector<Path> runs;
  RunListOptions reading;
  MapDataOptions data;
  MethodArguments method;
  std::string correction = "fwe";
  std::optional<double> threshold;
  int fewest_voxels = 10;
  std::string truth;
  std::string grey_matter;
  Path output;
  bool force = false;
  bool json = false;
};

/// The masks to score the map against, by their names in the summary.
std::vector<std::pair<std::string, VoxelList>> place_standards(const Arguments& arguments,
                                                               const ModelSpace& space) {
  std::vector<std::pair<std::string, VoxelList>> standards;
  for (const auto& [name, file] :
       {std::pair{"truth", arguments.truth}, {"grey_matter", arguments.grey_matter}}) {
    if (file.empty()) continue;
    ModelSpace copy = space;
    place_masks(copy, {.file = file, .mni = arguments.data.mask.mni, .t1 = arguments.data.mask.t1},
                space.reference.grid);
    if (copy.mask.size() == space.mask.size())
      throw Error("{}: it holds every voxel of the map, so nothing could be a false positive.",
                  file);
    standards.emplace_back(name, copy.mask);
  }
  return standards;
}

std::string why_empty(const ActivationMap& map, double threshold, const VoxelList& above) {
  if (std::isinf(threshold)) return "no score could pass at this error rate. Raise --alpha.";
  if (!above.empty())
    return fmt::format("{} voxels pass, but in clusters under --min-voxels.", above.size());
  return fmt::format(
      "the peak of {:.3g} is below the threshold of {:.3g}. Check the events, add a run, or try "
      "--correction fdr.",
      map.scores.maxCoeff(), threshold);
}

void check_outputs(const Arguments& arguments, const MapFiles& files) {
  namespace fs = std::filesystem;
  const MaskOptions& mask = arguments.data.mask;
  std::vector<Path> inputs = arguments.runs;
  inputs.insert(inputs.end(), {arguments.data.reference, mask.mni, mask.t1});
  std::vector<std::string> masks = mask.regions;
  masks.insert(masks.end(), {mask.file, arguments.truth, arguments.grey_matter});
  for (const std::string& text : masks) {
    if (!text.empty()) inputs.push_back(MaskSpec::parse(text).file);
  }
  for (const Path& file : files.all()) {
    check_output(file, arguments.force);
    const auto is_it = [&](const Path& input) {
      return fs::exists(file) && fs::exists(input) && fs::equivalent(input, file);
    };
    if (std::ranges::any_of(inputs, is_it))
      throw Error("{}: it is one of the inputs. Choose another name.", file.string());
  }
}

void run(const Arguments& arguments) {
  check_nifti_output(arguments.output, arguments.force);
  const std::vector<RecordedRun> runs = open_runs(arguments.runs, arguments.reading);
  const MapOptions options = arguments.method.options(runs, arguments.data.mask);
  const MapFiles files(arguments.output, runs.size());
  check_outputs(arguments, files);
  MapDataOptions loading = arguments.data;
  if (options.method == MapMethod::glm) loading.fwhm_mm = options.fwhm_mm;
  const MapData data = load_map_data(runs, loading);
  const auto standards = place_standards(arguments, data.space);
  const ActivationMap map = compute_map(data, options);

  Json summary = map_json(data, map, options);
  const double threshold =
      arguments.threshold.value_or(summary["thresholds"][arguments.correction].get<double>());
  VoxelList above;
  for (Eigen::Index i = 0; i < map.scores.size(); ++i) {
    if (map.scores[i] > threshold) above.push_back(data.space.mask[i]);
  }
  const std::vector<Cluster> clusters =
      find_clusters(as_image(data.space, map.scores), above, arguments.fewest_voxels);
  files.write(data, map, clusters);
  if (clusters.empty()) log::warning("the mask is empty: {}", why_empty(map, threshold, above));

  summary.update({{"threshold", threshold}, {"clusters", clusters_json(clusters)}});
  for (const auto& [name, voxels] : standards)
    summary["partial_roc_area"][name] = score_against(data, map, voxels);
  if (arguments.json) {
    print_json(summary);
    return;
  }
  print_map_summary(summary, map, files);
  fmt::print("{}", cluster_table(data.space.reference.grid, clusters));
}

}  // namespace

void add_map(Command program) {
  Command command = program.subcommand("map",
                                       "Map what responds in a localiser, and write a mask, a "
                                       "cluster table and a picture beside the map.");
  Arguments& arguments = command.runs(run);
  MapDataOptions& data = arguments.data;
  command
      .option("RUN", "", arguments.runs,
              "4D NIfTI files or folders of scanner files, of one person.")
      .required();
  command
      .option("--contrast", "TEXT", data.contrast,
              "Such as \"a - b\", \"(a + b) / 2 - c\", or \"a\" against unlabelled time.")
      .required();
  command.option("-o,--output", "OUT.nii.gz", arguments.output, "The map to write.").required();
  arguments.method.declare(command);
  command
      .option("--correction", "NAME", arguments.correction,
              "The mask's threshold: fwe, fdr or uncorrected.")
      .one_of({"fwe", "fdr", "uncorrected"});
  command.option("--threshold", "SCORE", arguments.threshold, "A fixed threshold in its place.")
      .range(0, 1000);
  command.option("--min-voxels", "COUNT", arguments.fewest_voxels, "The smallest cluster to keep.")
      .range(1, 1e6);
  add_events_options(command, data.events);
  command.option("--ignore", "A,B", data.ignored, "Labels to leave out of the design.")
      .comma_separated();
  command.option("--shift-s", "SECONDS", data.shift_s, "Add this to every onset.").range(-600, 600);
  command
      .option("--slice-time", "SHARE", data.slice_time,
              "The moment within its TR that a volume stands for.")
      .range(0, 1);
  command.option(
      "--reference", "SCAN", data.reference,
      "A volume or run of the same head, in whose space to map; by default the first run.");
  add_mask_options(command, data.mask);
  add_t1_option(command, data.mask);
  command
      .option("--high-pass-s", "SECONDS", data.high_pass_s,
              "Model drift that is slower than this; inf for none.")
      .range(10, HUGE_VAL);
  command
      .option("--censor-mm", "MM", data.censor_mm,
              "Leave out volumes with more framewise displacement; inf for none.")
      .range(0.05, HUGE_VAL);
  command.flag("--realigned", data.realigned,
               "The runs are realigned already; take them as they are.");
  command.option("--motion", "FILE", data.motion_files,
                 "With --realigned: each run's motion, in fMRIPrep's columns.");
  command.option("--truth", "MASK", arguments.truth,
                 "Score the map against what is known to respond.");
  command.option("--grey-matter", "MASK", arguments.grey_matter,
                 "Score the map against grey matter.");
  add_run_options(command, arguments.reading);
  add_force_flag(command, arguments.force);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
