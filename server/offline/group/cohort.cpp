#include "offline/group/cohort.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "offline/group/cohort_checks.hpp"
#include "offline/group/selection.hpp"
#include "signal/acquisition_check.hpp"
#include "store/bids.hpp"
#include "store/bids_dataset.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

std::string session_of(const Path& file) { return bids_entities(file)["ses"]; }

/// Returns the session in whose scanner coordinates the lesion or the transforms hold, if any.
std::optional<std::string> add_person_files(const SelectedPerson& person,
                                            const CohortOptions& options, v1::PersonJob& job) {
  std::optional<std::string> anchor;
  job.set_mirrored(person.affected_right.value_or(false));
  if (const auto lesion = find_lesion(person.dataset, person.id)) {
    if (!options.mirror_by.empty() && !person.affected_right) {
      throw Error("there is a lesion mask, but no {} in participants.tsv. Fill in left or right.",
                  options.mirror_by);
    }
    job.set_lesion(*lesion);
    const std::string session = session_of(*lesion);
    const auto t1 = find_t1(person.dataset / person.id / (session.empty() ? "" : "ses-" + session) /
                            "anat" / lesion->filename());
    if (t1 && (session.empty() || session_of(*t1) == session)) {
      job.set_t1(*t1);
    } else {
      anchor = session.empty() ? session_of(person.runs.front()) : session;
    }
  }
  if (!options.transforms.empty()) {
    for (const Path& file : find_transforms(fs::absolute(options.transforms), person.id))
      job.add_transforms(file);
    const std::string named = session_of(job.transforms(0));
    const std::string session = named.empty() ? session_of(person.runs.front()) : named;
    if (anchor.value_or(session) != session)
      throw Error(
          "the lesion and the transform are of different sessions. Give both in one, or add the "
          "lesion's T1.");
    anchor = session;
  }
  return anchor;
}

v1::PersonJob make_job(const SelectedPerson& person, const std::vector<RecordedRun>& runs,
                       const CohortOptions& options) {
  v1::PersonJob job;
  const auto anchor = add_person_files(person, options, job);
  for (const RecordedRun& run : runs) {
    v1::PersonJob::Run& entry = *job.add_runs();
    entry.set_path(run.path);
    entry.set_repetition_time_s(run.info.acquisition.repetition_time_s);
    entry.set_may_anchor(!anchor || anchor == session_of(run.path));
    job.add_stamps(stamp_of(run.path));
  }
  for (const std::string& file : job.transforms()) job.add_stamps(stamp_of(file));
  for (const std::string& file : {job.lesion(), job.t1()}) {
    if (!file.empty()) job.add_stamps(stamp_of(file));
  }
  return job;
}

/// One warp serves all of a person's runs, so they must be distorted alike.
std::vector<RecordedRun> open_all(const SelectedPerson& person, const CohortOptions& options,
                                  const RunOptions& reading, Cohort& cohort) {
  std::vector<RecordedRun> runs;
  ModelSpace so_far;
  for (const Path& path : person.runs) {
    try {
      RecordedRun run = open_run(path, reading);
      if (!options.any_phase_encoding && check_phase_encoding(so_far, run.info.acquisition)) {
        throw Error(
            "its phase encoding is not that of this person's first run. To mix them, add "
            "--allow-phase-encoding.");
      }
      so_far.add_acquisition(run.info.acquisition);
      runs.push_back(std::move(run));
    } catch (const Error& error) {
      cohort.exclude({person.name, path.filename(), error.what()});
    }
  }
  return runs;
}

}  // namespace

std::string stamp_of(const Path& file) {
  require_file(file);
  return fmt::format("{} {}", fs::file_size(file),
                     fs::last_write_time(file).time_since_epoch().count());
}

void Cohort::exclude(Exclusion exclusion) {
  log::warning("{} is left out: {}", exclusion.run.empty() ? exclusion.person : exclusion.run,
               exclusion.reason);
  excluded.push_back(std::move(exclusion));
}

Acquisition Cohort::acquisition_of(const Member& person, int run) const {
  Acquisition acquisition = data.runs[run].info.acquisition;
  if (person.job.mirrored()) acquisition.phase_encoding.x() *= -1;
  return acquisition;
}

Cohort read_cohort(const std::vector<Path>& datasets, const CohortOptions& options,
                   const RunOptions& reading, LabelOptions labels) {
  Cohort cohort;
  const std::vector<SelectedPerson> selected =
      select_people(datasets, options, reading.exports.echo, !labels.events_files.empty(), cohort);
  std::vector<RecordedRun> runs;
  std::map<Path, std::string> owners;
  for (const SelectedPerson& person : selected) {
    for (const Path& path : person.runs) owners[path] = person.name;
    std::ranges::move(open_all(person, options, reading, cohort), std::back_inserter(runs));
  }
  if (runs.empty()) throw Error("{}: no run is left. See above.", datasets.front().string());
  labels.on_bad_run = [&](const RecordedRun& run, const std::string& why) {
    cohort.exclude({owners[run.path], run.name, why});
  };
  cohort.data = label_runs(std::move(runs), labels);

  for (const SelectedPerson& person : selected) {
    Cohort::Member member{.name = person.name};
    for (int i = 0; i < std::ssize(cohort.data.runs); ++i) {
      if (owners[cohort.data.runs[i].path] == person.name) member.runs.push_back(i);
    }
    try {
      if (member.runs.empty()) throw Error("no run is left.");
      member.job = make_job(person, pick(cohort.data.runs, member.runs), options);
      cohort.people.push_back(std::move(member));
    } catch (const Error& error) {
      cohort.exclude({person.name, "", error.what()});
    }
  }
  if (!options.any_phase_encoding) keep_usual_phase_encoding(cohort);
  if (labels.classes.empty()) check_classes(cohort);
  warn_of_missing_lesions(cohort);
  return cohort;
}

}  // namespace boldloop
