#include "offline/sampled_run.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "pipeline/model_points.hpp"

namespace boldloop {
SampledRun sample_run(const RecordedRun& run, const std::shared_ptr<const ModelSpace>& space,
                      const std::function<void()>& advance) {
  HeadTracker tracker(space, {.any_phase_encoding = true});
  tracker.start_run(run.info.acquisition);
  ModelPoints points(space->reference, space->mask);
  SampledRun result;
  result.values.resize(static_cast<Eigen::Index>(run.volume_count), std::ssize(space->mask));
  Hasher hasher;
  const auto source = run.open();
  while (const auto volume = source->next()) {
    hasher.add(volume->stored.bytes);
    const Tracking tracking = tracker.track(volume->number, volume->stored.decode(run.info.grid));
    if (tracking.alignment && tracking.refusal) {
      throw Error(
          "{}: it does not match the first run or the base model (similarity {:.2f}), or is "
          "mirrored. A person's runs must show one head; leave this one out.",
          run.path.string(), tracking.alignment->similarity);
    }
    if (tracking.alignment) points.carry_to(tracking.placements.back());
    for (const Placement& placement : tracking.placements) {
      result.values.row(std::ssize(result.rows)) = points.sample(placement);
      result.rows.push_back(
          {.number = placement.number,
           .time_s = placement.time_s,
           .restarts_baseline = tracking.alignment && &placement == &tracking.placements.front(),
           .decided = placement.number == volume->number && tracking.status == Status::ok});
    }
    if (const auto step_mm = tracking.framewise_displacement_mm)
      result.framewise_displacement_mm.push_back(static_cast<float>(*step_mm));
    advance();
  }
  result.values.conservativeResize(std::ssize(result.rows), Eigen::NoChange);
  result.hash = hasher.hex();
  return result;
}

std::vector<SampledRun> sample_runs(std::span<const RecordedRun> runs,
                                    const std::shared_ptr<const ModelSpace>& space) {
  std::size_t volumes = 0;
  for (const RecordedRun& run : runs) volumes += run.volume_count;
  Progress progress("Realigning volumes", volumes);
  std::vector<SampledRun> sampled(runs.size());
  parallel_for(runs.size(), [&](std::size_t i) {
    sampled[i] = sample_run(runs[i], space, [&] { progress.advance(); });
  });
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::size_t first =
        std::ranges::find(sampled, sampled[i].hash, &SampledRun::hash) - sampled.begin();
    if (first != i) {
      throw Error(
          "{}: it has the same voxels as {}, which would flatter cross-validation. Give "
          "each run once.",
          runs[i].path.string(), runs[first].path.string());
    }
  }
  return sampled;
}

}  // namespace boldloop
