#include "offline/group/database.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "imaging/masks.hpp"
#include "imaging/nifti_reader.hpp"
#include "offline/group/person_step.hpp"
#include "offline/group/template_store.hpp"
#include "offline/group/work_files.hpp"
#include "store/mask_file.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

void process_people(Database& database, const Path& folder, const ExecutorOptions& executor) {
  std::vector<Path> waiting;
  std::vector<std::string> names;
  for (const Cohort::Member& person : database.cohort.people) {
    const Path own = database.entries
                         .emplace_back(Database::Entry{static_cast<int>(database.entries.size()),
                                                       folder / key_of(person.job)})
                         .folder;
    if (is_done(own)) continue;
    fs::create_directories(own);
    write_work_file(own / "job", person.job);
    waiting.push_back(own);
    names.push_back(person.name);
  }
  log::info("{} of {} people are done already{}", database.entries.size() - waiting.size(),
            database.entries.size(), names.empty() ? "" : "; to do: " + listed(names));
  run_steps(waiting, executor);
  for (Database::Entry& entry : database.entries)
    entry.result = read_work_file<v1::PersonResult>(entry.folder / "result");
}

/// Among those who are not in the template, which flatters its members. 0 if they are too few.
double usual_similarity(const Database& database) {
  constexpr std::size_t kFewest = 5;
  std::vector<float> values;
  for (const Database::Entry& entry : database.entries) {
    if (!database.group.has(member_key(database.cohort.people[entry.person].job)))
      values.push_back(static_cast<float>(entry.result.similarity()));
  }
  return values.size() < kFewest ? 0 : median(values);
}

/// Where most lesions lie after mirroring.
int usual_lesion_side(const Database& database) {
  int sum = 0;
  bool any = false;
  for (const Database::Entry& entry : database.entries) {
    sum += entry.result.lesion_side();
    any = any || entry.result.lesion_side() != 0;
  }
  if (any && sum == 0)
    throw Error(
        "after mirroring, as many lesions lie left as right. Check the column of --mirror-by.");
  return std::clamp(sum, -1, 1);
}

std::string fault_of(const v1::PersonResult& result, double usual_similarity, int lesion_side) {
  constexpr double kLeastShareOfMedian = 0.6;
  if (!result.failure().empty()) return result.failure();
  if (result.lesion_side() * lesion_side < 0) {
    return "after mirroring, their lesion lies opposite the others'. Check their side in "
           "participants.tsv.";
  }
  if (result.similarity() >= kLeastShareOfMedian * usual_similarity) return {};
  return fmt::format("normalisation is poor: a similarity of {:.2f}, where the median is {:.2f}.",
                     result.similarity(), usual_similarity);
}

void rule_on_people(Database& database, int lesion_side) {
  const double usual = usual_similarity(database);
  Cohort& cohort = database.cohort;
  std::map<std::string, std::string> seen;
  for (Database::Entry& entry : database.entries) {
    const Cohort::Member& person = cohort.people[entry.person];
    const std::string failure = fault_of(entry.result, usual, lesion_side);
    for (int i = 0; i < entry.result.runs_size() && failure.empty(); ++i) {
      const RecordedRun& run = cohort.data.runs[person.runs[i]];
      std::string why = entry.result.runs(i).failure();
      if (why.empty() && !seen.try_emplace(entry.result.runs(i).hash(), run.path).second) {
        why = fmt::format("it has the same voxels as {}.", seen[entry.result.runs(i).hash()]);
      }
      if (why.empty()) {
        entry.usable.push_back(i);
      } else {
        cohort.exclude({person.name, run.name, why});
      }
    }
    if (entry.usable.empty())
      cohort.exclude({person.name, "", failure.empty() ? "no run is left." : failure});
  }
}

std::optional<Warp> mni_warp(const ModelSpace& space, const DatabaseOptions& options) {
  constexpr int kMniCode = 4;
  const Path& given = options.space.file;
  const Path& mni = options.mask.mni;
  if (!mni.empty()) {
    require_file(mni);
    return !given.empty() && fs::equivalent(given, mni) ? Warp()
                                                        : find_mni_warp(mni, space.brain());
  }

  if (is_named_mni(given) ||
      (is_nifti_name(given) && NiftiReader(given).header().space_code == kMniCode))
    return Warp();
  return std::nullopt;
}

}  // namespace

Indices Database::included() const {
  Indices people;
  for (const Entry& entry : entries) {
    if (!entry.usable.empty()) people.push_back(entry.person);
  }
  return people;
}

Indices Database::runs_of(int person) const {
  return pick(cohort.people[person].runs, entries[person].usable);
}

Database prepare_database(Cohort cohort, const DatabaseOptions& options) {
  if (cohort.people.size() < 2)
    throw Error("a group needs two people, but has {}. For one person, use train.",
                cohort.people.size());
  if (fs::create_directories(options.work)) fs::permissions(options.work, fs::perms::owner_all);
  Database database{.cohort = std::move(cohort)};
  const Path folder =
      provide_template(database.cohort, options.space, fs::canonical(options.work), database.group);

  // Before the long part, so that a mistake in a mask costs no time.
  ModelSpace space = database.group.space;
  space.from_mni = mni_warp(space, options);
  database.masks = place_masks(space, options.mask);
  const VoxelList& whole = database.group.space.mask;
  for (const auto voxel : space.mask)
    database.columns.push_back(
        static_cast<int>(std::ranges::lower_bound(whole, voxel) - whole.begin()));

  process_people(database, folder, options.executor);
  const int lesion_side = options.space.mirrors ? usual_lesion_side(database) : 0;
  if (space.group) space.group->lesion_side = lesion_side;
  rule_on_people(database, lesion_side);
  for (const int person : database.included()) {
    for (const int run : database.runs_of(person))
      space.add_acquisition(database.cohort.acquisition_of(database.cohort.people[person], run));
  }
  database.space = std::make_shared<ModelSpace>(std::move(space));
  return database;
}

}  // namespace boldloop
