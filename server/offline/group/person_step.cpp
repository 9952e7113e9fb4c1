#include "offline/group/person_step.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "offline/group/work_files.hpp"
#include "offline/person_files.hpp"
#include "offline/steady_volumes.hpp"
#include "render/alignment_picture.hpp"
#include "store/space_message.hpp"

namespace boldloop {
namespace {

RecordedRun open(const v1::PersonJob::Run& run) {
  return open_run(run.path(), {.exports = {.repetition_time_s = run.repetition_time_s()}});
}

void check_motion(const SampledRun& sampled, const RecordedRun& run) {
  constexpr double kMostMeanMm = 0.5;
  constexpr double kLeastDecided = 0.6;
  const auto& steps = sampled.framewise_displacement_mm;
  const double mean_mm =
      std::reduce(steps.begin(), steps.end(), 0.0) / static_cast<double>(steps.size());
  const double decided =
      static_cast<double>(std::ranges::count_if(sampled.rows, &SampledRun::Row::decided)) /
      static_cast<double>(run.volume_count);
  if (mean_mm > kMostMeanMm) {
    throw Error("the head moves {:.2f} mm a volume on average, where {} is the most.", mean_mm,
                kMostMeanMm);
  }
  if (decided < kLeastDecided) {
    throw Error("motion or bad volumes leave {:.0f}% of it, where {:.0f}% is needed.",
                100 * decided, 100 * kLeastDecided);
  }
}

/// Null if the person cannot be normalised.
std::shared_ptr<const Adaptation> normalise_person(const v1::PersonJob& job,
                                                   const ModelSpace& space,
                                                   v1::PersonResult& result) {
  try {
    const Person person = person_of(job, space.reference.grid);
    const auto [adaptation, failure] = adapt(space, person);
    result.set_similarity(adaptation->similarity);
    result.set_picture(
        alignment_picture(space.brain(), person.scan, person.brain().known, adaptation->warp));
    if (!failure.empty()) throw Error("normalisation failed: {}.", failure);
    result.set_lesion_side(space.side_of(adaptation->lesion));
    return adaptation;
  } catch (const Error& error) {
    result.set_failure(error.what());
    return nullptr;
  }
}

}  // namespace

Person person_of(const v1::PersonJob& job, const Grid& grid) {
  std::string failure =
      "no run is of the session of the lesion mask or transform. Add that session's T1.";
  for (const v1::PersonJob::Run& run : job.runs()) {
    Image scan;
    try {
      if (!run.may_anchor()) continue;
      scan = reference_volume(open(run));
    } catch (const Error& error) {
      failure = error.what();
      continue;
    }
    return load_person(scan,
                       {job.lesion(),
                        job.t1(),
                        job.mirrored(),
                        {job.transforms().begin(), job.transforms().end()}},
                       grid);
  }
  throw Error("{}", failure);
}

bool is_done(const Path& folder) {
  v1::PersonResult result;
  if (!try_work_file(folder / "result", result)) return false;
  for (int i = 0; i < result.runs_size(); ++i) {
    if (result.runs(i).failure().empty() && !std::filesystem::exists(values_file(folder, i)))
      return false;
  }
  return true;
}

void run_person_step(const Path& folder) {
  if (is_done(folder)) return;
  const auto job = read_work_file<v1::PersonJob>(folder / "job");
  const auto space = std::make_shared<ModelSpace>(
      space_of(read_work_file<v1::StoredTemplate>(folder.parent_path() / "template").space()));
  v1::PersonResult result;
  space->adaptation = normalise_person(job, *space, result);
  if (space->adaptation) write_work_file(folder / "adaptation", to_message(*space->adaptation));
  for (int i = 0; i < job.runs_size() && space->adaptation; ++i) {
    v1::PersonResult::Run& outcome = *result.add_runs();
    SampledRun sampled;
    try {
      const RecordedRun run = open(job.runs(i));
      sampled = sample_run(run, space, [] {});
      put_rows(sampled, outcome);
      check_motion(sampled, run);
    } catch (const Error& error) {
      outcome.set_failure(error.what());
      continue;
    }
    write_values(values_file(folder, i), sampled.values);
  }
  write_work_file(folder / "result", result);
}

}  // namespace boldloop
