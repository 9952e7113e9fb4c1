#include "offline/sampled_run.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "feedback/processor.hpp"

namespace boldloop {
SampledRun sample_run(const RecordedRun& run, const std::shared_ptr<const ModelSpace>& space,
                      const std::function<void()>& advance) {
  Processor processor({.any_phase_encoding = true});
  processor.prepare({.sources = {{.kind = PatternSource{space}}}});
  processor.start_run(run.info.acquisition);
  SampledRun result;
  result.values.resize(static_cast<Eigen::Index>(run.volume_count), std::ssize(space->mask));
  Hasher hasher;
  const auto source = run.open();
  while (const auto volume = source->next()) {
    hasher.add(volume->stored.bytes);
    const Reading reading =
        processor.process(volume->number, volume->stored.decode(run.info.grid)).reading;
    if (!reading.rulings.empty() && reading.refusal) {
      throw Error(
          "{}: it does not match the first run or the base model (similarity {:.2f}), or is "
          "mirrored. A person's runs must show one head; leave this one out.",
          run.path.string(), reading.rulings.back().alignment.similarity);
    }
    for (const Sample& sample : reading.samples) {
      const auto place = static_cast<int>(result.rows.size());
      result.values.row(place) = sample.sources.front().pattern;
      result.rows.push_back({.number = sample.number,
                             .time_s = sample.time_s,
                             .stretch = sample.stretch,
                             .decided = reading.has_values && sample.number == volume->number,
                             .displacement = sample.displacement,
                             .motion = sample.motion,
                             .place = place});
    }
    if (const auto step_mm = reading.tracking.framewise_displacement_mm)
      result.framewise_displacement_mm.push_back(static_cast<float>(*step_mm));
    advance();
  }
  result.values.conservativeResize(std::ssize(result.rows), Eigen::NoChange);
  result.hash = hasher.hex();
  return result;
}

std::string hash_of_voxels(const RecordedRun& run) {
  Hasher hasher;
  const auto source = run.open();
  while (const auto volume = source->next()) hasher.add(volume->stored.bytes);
  return hasher.hex();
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
