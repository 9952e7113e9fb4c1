#include "offline/maps/map_data.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "imaging/masks.hpp"
#include "offline/maps/aligned_run.hpp"
#include "offline/maps/contrast.hpp"
#include "offline/person_files.hpp"
#include "signal/acquisition_check.hpp"
#include "store/bids_dataset.hpp"
#include "store/class_names.hpp"

namespace boldloop {
namespace {

ModelSpace make_map_space(const std::vector<RecordedRun>& runs, const MapDataOptions& options) {
  if (options.realigned && !options.reference.empty())
    throw Error("--realigned runs stay in their own space, and take no --reference.");
  ModelSpace space{options.reference.empty() ? map_reference(runs.front(), options.realigned)
                                             : read_scan(options.reference, {})};
  for (const RecordedRun& run : runs) {
    if (!options.realigned && check_phase_encoding(space, run.info.acquisition)) {
      throw Error(
          "{}: its phase encoding is not the first run's, so the two are distorted differently. "
          "Map them one by one.",
          run.path.string());
    }
    space.add_acquisition(run.info.acquisition);
  }
  MaskOptions masks = options.mask;
  if (masks.t1.empty()) masks.t1 = find_t1(runs.front().path).value_or("");
  if (masks.file.empty()) space.mask = voxels_above(space.brain().mask, 0.5F);
  place_masks(space, masks, space.reference.grid);
  return space;
}

void warn_if_unbalanced(const Eigen::VectorXd& contrast) {
  if (contrast.minCoeff() < 0 && contrast.maxCoeff() > 0 &&
      std::abs(contrast.sum()) > 0.02 * contrast.cwiseAbs().sum()) {
    log::warning(
        "the contrast's weights sum to {:g}, not 0, so it also shows what the conditions share. "
        "Balance it, as in \"(a + b) / 2 - c\".",
        contrast.sum());
  }
}

/// Blocks as long as the drift's period vanish with it.
void warn_if_filtered_away(const MapRun& run, const Eigen::VectorXd& contrast,
                           const std::string& name) {
  Eigen::VectorXd wanted = run.design.columns.leftCols(contrast.size()) * contrast;
  wanted.array() -= wanted.mean();
  const double kept = std::pow(wanted.normalized().dot(run.reduced.basis.col(0)), 2);
  if (kept < 0.15) {
    log::warning(
        "{}: the baseline, drift, motion and other conditions explain {:.0f}% of the contrast, so "
        "little can show. If rest has a label, subtract it; for blocks over 40 s, raise "
        "--high-pass-s; and check the durations.",
        name, 100 - 100 * kept);
  }
}

}  // namespace

Image as_image(const ModelSpace& space, const Eigen::ArrayXf& values) {
  Image image(space.reference.grid);
  image.array()(space.mask) = values;
  return image;
}

MapData load_map_data(const std::vector<RecordedRun>& runs, const MapDataOptions& options) {
  if (!options.motion_files.empty() &&
      (!options.realigned || options.motion_files.size() != runs.size())) {
    throw Error("--motion goes with --realigned, and once for each run.");
  }
  RunEvents events = read_run_events(runs, options.events);
  for (const std::string& label : options.ignored) {
    const auto place = find_name(events.labels, label);
    if (!place)
      throw Error("--ignore: no event is called {:?}. The labels are {}.", label,
                  listed(events.labels));
    events.labels.erase(events.labels.begin() + static_cast<std::ptrdiff_t>(*place));
  }
  std::ranges::for_each(events.labels, [](const std::string& name) { check_plain_name(name); });
  const Eigen::VectorXd contrast = parse_contrast(options.contrast, events.labels);
  warn_if_unbalanced(contrast);
  MapData data{make_map_space(runs, options)};
  std::vector<AlignedRun> aligned(runs.size());
  parallel_for(runs.size(), [&](std::size_t i) {
    aligned[i] = align_run(runs[i], data.space, options,
                           options.motion_files.empty() ? Path() : options.motion_files[i]);
  });
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (std::size_t other = 0; other < i; ++other) {
      if (aligned[other].mean.values == aligned[i].mean.values)
        throw Error("{}: it has the same voxels as {}. Give each run once.", runs[i].path.string(),
                    runs[other].path.string());
    }
    const double tr_s = runs[i].info.acquisition.repetition_time_s;
    for (Event& event : events.of_run[i]) {
      if (event.onset_s) *event.onset_s += options.shift_s - options.slice_time * tr_s;
    }

    const DesignMatrix design =
        DesignMatrix::of({events.labels, events.of_run[i], tr_s, options.high_pass_s,
                          aligned[i].censored, aligned[i].motion});
    const auto reduced =
        about(runs[i].path.string(), [&] { return ReducedDesign::of(design, contrast); });
    if (!reduced) {
      log::warning("{}: a condition of the contrast does not occur in it, so it is left out.",
                   runs[i].name);
      continue;
    }
    if (data.runs.empty()) data.mean = aligned[i].mean;
    data.runs.push_back({std::move(aligned[i].values), design, *reduced, tr_s,
                         static_cast<int>(std::ranges::count(aligned[i].censored, true)), i});
    warn_if_filtered_away(data.runs.back(), contrast, runs[i].name);
  }
  if (data.runs.empty())
    throw Error(
        "no run holds every condition of the contrast. Check the events' onsets, and write a "
        "duration of 0, not n/a, for brief ones.");
  return data;
}

}  // namespace boldloop
