#include "store/recorded_run.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "scanner/file_reader.hpp"
#include "scanner/nifti_source.hpp"
#include "scanner/recorded_export.hpp"
#include "store/bids.hpp"
#include "store/sidecar.hpp"

namespace boldloop {
namespace {

/// A TR of hundreds of seconds does not exist, so such a number is in milliseconds.
std::optional<double> as_seconds(double stated, const Path& path) {
  constexpr double kShortestInMs = 100;
  if (RunInfo::is_plausible_tr(stated)) return stated;
  if (stated < kShortestInMs || !RunInfo::is_plausible_tr(stated / 1000)) return std::nullopt;
  log::warning("{}: its TR of {:g} can only be milliseconds; using {:g} s.", path.string(), stated,
               stated / 1000);
  return stated / 1000;
}

double repetition_time_of(const Path& path, const NiftiHeader& header,
                          std::optional<double> sidecar, const RunOptions& options) {
  if (options.exports.repetition_time_s) return *options.exports.repetition_time_s;
  // Many programs write a step of 1 without a unit when they do not know it.
  const bool header_knows = header.has_time_unit || header.time_step != 1;

  const auto seconds = as_seconds(sidecar.value_or(header_knows ? header.time_step : 0), path);
  if (!seconds) {
    if (options.fallback_tr_s) return *options.fallback_tr_s;
    throw Error(
        "{}: its TR is unknown; the {} gives {:g}{}. Give it in seconds with --tr, or as "
        "RepetitionTime in a JSON sidecar.",
        path.string(), sidecar ? "sidecar" : "header", sidecar.value_or(header.time_step),
        sidecar || header.has_time_unit ? " s" : " without a unit");
  }
  if (header_knows && RunInfo::is_plausible_tr(header.time_step) &&
      std::abs(header.time_step - *seconds) > 1e-3) {
    log::warning("{}: its header gives a TR of {:g} s, its sidecar {:g} s; using the sidecar's.",
                 path.string(), header.time_step, *seconds);
  }
  return *seconds;
}

/// Runs of one subject and session in BIDS names are one scanner study.
std::string study_of(const Path& path) {
  auto entities = bids_entities(path);
  if (!entities.contains("sub")) return {};
  return hash_hex(fmt::format("{}/{}", entities["sub"], entities["ses"])).substr(0, 16);
}

using Volumes = std::shared_ptr<const std::vector<NumberedVolume>>;

class MemorySource : public VolumeSource {
 public:
  explicit MemorySource(Volumes volumes) : volumes_(std::move(volumes)) {}

  std::optional<NumberedVolume> next() override {
    if (next_ == volumes_->size()) return std::nullopt;
    return (*volumes_)[next_++];
  }

 private:
  Volumes volumes_;
  std::size_t next_ = 0;
};

RecordedRun open_export(const Path& path, const RunOptions& options) {
  const auto run =
      std::make_shared<RecordedExport>(read_export(path, options.exports, options.series));
  if (!RunInfo::is_plausible_tr(run->info.acquisition.repetition_time_s)) {
    if (!options.fallback_tr_s)
      throw Error("{}: its files give no usable TR. Give it in seconds with --tr.", path.string());
    run->info.acquisition.repetition_time_s = *options.fallback_tr_s;
  }
  return {.path = path.has_filename() ? path : path.parent_path(),
          .name = run->name,
          .info = run->info,
          .volume_count = run->volumes.back().number + std::size_t{1},
          .open = [run] { return std::make_unique<MemorySource>(Volumes(run, &run->volumes)); },
          .files = run->files};
}

}  // namespace

RecordedRun open_run(const Path& path, const RunOptions& options) {
  if (std::filesystem::is_directory(path) || is_vendor_file(path))
    return open_export(path, options);
  const NiftiHeader header = NiftiReader(path).header();
  if (header.volume_count < 2) {
    throw Error("{}: it holds one volume of {}, but a run is a 4D image. Give the whole series.",
                path.string(), header.grid.shape());
  }
  Acquisition acquisition = read_sidecars(path, header.grid);
  double& tr_s = acquisition.repetition_time_s;
  tr_s = repetition_time_of(path, header, tr_s != 0 ? std::optional(tr_s) : std::nullopt, options);
  return {.path = path,
          .name = path.filename().string(),
          .info = {.grid = header.grid, .acquisition = acquisition, .study = study_of(path)},
          .volume_count = header.volume_count,
          .open = [path] { return std::make_unique<NiftiSource>(path); }};
}

void keep_in_memory(std::vector<RecordedRun>& runs) {
  constexpr std::size_t kMostVoxels = 256 * kMegabyte;
  std::vector<RecordedRun*> kept;
  std::size_t voxels = 0;
  for (RecordedRun& run : runs) {
    if (run.path.extension() != ".gz") continue;
    voxels += run.volume_count * run.info.grid.voxel_count();
    if (voxels <= kMostVoxels) kept.push_back(&run);
  }
  parallel_for(kept.size(), [&](std::size_t i) {
    const auto volumes = std::make_shared<std::vector<NumberedVolume>>();
    const auto source = kept[i]->open();
    while (auto volume = source->next()) volumes->push_back(std::move(*volume));
    kept[i]->open = [volumes] { return std::make_unique<MemorySource>(volumes); };
  });
}

}  // namespace boldloop
