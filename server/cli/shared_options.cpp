#include "cli/shared_options.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "imaging/nifti_reader.hpp"
#include "store/file_header.hpp"

namespace boldloop::cli {

namespace {

const std::vector<std::string> kFreedomNames{"nonlinear", "affine", "rigid"};

}  // namespace

void add_server_option(Command command, client::Endpoint& endpoint) {
  command.option("--server", "HOST:PORT", endpoint.address, "The daemon's gRPC address.");
  command.option("--ca-file", "FILE", endpoint.ca_file,
                 "Its certificate.pem, if it has credentials; or set BOLDLOOP_CA_FILE.");
  command.option("--token-file", "FILE", endpoint.token_file,
                 "This role's token; or set BOLDLOOP_TOKEN to the token itself.");
}

void add_export_options(Command command, ExportOptions& options) {
  command
      .option("--tr", "SECONDS", options.repetition_time_s,
              "The TR, if the files' is wrong or missing.")
      .range(RunInfo::kShortestTrS, RunInfo::kLongestTrS);
  command.option("--echo", "NUMBER", options.echo, "The echo to use of a multi-echo series.")
      .range(1, 32);
}

void add_run_options(Command command, RunOptions& options) {
  add_export_options(command, options.exports);
  command.option("--series", "NUMBER", options.series,
                 "The series to use of a folder that has several runs.");
}

void add_run_options(Command command, RunListOptions& options) {
  add_export_options(command, options.exports);
  add_series_option(command, options);
}

void add_series_option(Command command, RunListOptions& options) {
  command
      .option("--series", "A,B", options.each_series,
              "The series to use of a folder that has several runs. Of several, series N of "
              "the folder X is the run X_series-N.")
      .comma_separated();
}

void add_watch_flags(Command command, ExportOptions& options) {
  command.flag("--poll", options.poll, "Do without change events, as on a share that has none.");
  command.flag("--any-series", options.any_series,
               "Also take EPI series that look like a reference or a field map.");
}

void add_json_flag(Command command, bool& json) { command.flag("--json", json, "Print JSON."); }

void add_force_flag(Command command, bool& force) {
  command.flag("--force", force, "Replace output that already exists.");
}

void add_events_options(Command command, LabelOptions& options) {
  command.option("--events,--labels", "FILE", options.events_files,
                 "A BIDS events file or a 3dsvm .1D label file, once for all runs or once for "
                 "each. By default, X_events.tsv for X_bold.nii.gz.");
  command.option("--label-column", "NAME", options.column, "The events column with the labels.");
}

void add_mask_options(Command command, MaskOptions& options) {
  command.option("--mask", "MASK", options.file,
                 "The voxels to use, as [SPACE:]FILE[:VALUES], such as mni:atlas.nii:17,53. By "
                 "default, the brain.");
  command.option("--regions", "MASK", options.regions,
                 "Keep only the mask's voxels in this region. Repeat it for several.");
  command.option("--mni", "FILE", options.mni,
                 "The T1 template, without skull, that masks in MNI space go with.");
}

void add_t1_option(Command command, MaskOptions& options) {
  command.option(
      "--t1", "FILE", options.t1,
      "The person's T1, for masks in MNI space. By default, the one that BIDS names give.");
}

void add_phase_encoding_flag(Command command, bool& allow) {
  command.flag("--allow-phase-encoding", allow,
               "Go on even if runs differ in phase encoding, from each other or from the model.");
}

void add_freedom_option(Command command, std::string& freedom) {
  command.option("--normalise", "HOW", freedom, "nonlinear, affine or rigid.")
      .one_of(kFreedomNames);
}

Freedom freedom_of(const std::string& option) {
  return static_cast<Freedom>(find_name(kFreedomNames, option).value_or(0));
}

StudyFile open_study_file(const Path& path) {
  StudyFile file = read_study_file(path);
  for (const std::string& warning : file.warnings) log::warning("{}", warning);
  return file;
}

std::vector<RecordedRun> open_runs(const std::vector<Path>& paths, const RunListOptions& options) {
  std::vector<RecordedRun> runs;
  for (const Path& path : paths) {
    if (options.each_series.empty() || !std::filesystem::is_directory(path)) {
      runs.push_back(open_run(path, options));
      continue;
    }
    for (const int series : options.each_series) {
      RecordedRun& run = runs.emplace_back(open_run(path, {options.exports, series}));
      // So that each looks for events of its own.
      if (options.each_series.size() > 1) run.path += fmt::format("_series-{}", series);
    }
  }
  return runs;
}

void check_output(const Path& path, bool force) {
  namespace fs = std::filesystem;
  if (path.filename().empty() || (fs::exists(path) && !fs::is_regular_file(path))) {
    throw Error("{}: not a regular file. Give the name of a file to write.", path.string());
  }
  if (fs::exists(path) && !force) {
    throw Error("{}: it already exists. Choose another name, or replace it with --force.",
                path.string());
  }
  const AtomicFile trial(path);
}

void check_empty_folder(const Path& folder, bool force, const char* forcing) {
  if (std::filesystem::exists(folder) && !std::filesystem::is_empty(folder) && !force)
    throw Error("{}: it is not empty. Choose a new folder, or {} with --force.", folder.string(),
                forcing);
}

void check_model_output(const Path& path, bool force) {
  check_output(path, force);
  if (std::filesystem::exists(path) && !std::filesystem::is_empty(path) &&
      !kModelHeader.starts(path)) {
    throw Error("{}: it is not a model, so it will not be replaced. Choose another name.",
                path.string());
  }
}

void check_page_output(const Path& path, bool force) {
  if (path.extension() != ".html")
    throw Error("{}: the page's name must end in .html.", path.string());
  check_output(path, force);
}

void check_nifti_output(const Path& path, bool force) {
  if (!is_nifti_name(path)) {
    throw Error("{}: the name of a NIfTI file must end in .nii or .nii.gz.", path.string());
  }
  check_output(path, force);
}

}  // namespace boldloop::cli
