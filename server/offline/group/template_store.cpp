#include "offline/group/template_store.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/version.hpp"
#include "offline/group/person_step.hpp"
#include "offline/group/work_files.hpp"
#include "offline/person_files.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostMembers = 8;

std::string short_hash(const std::string& text) { return hash_hex(text).substr(0, 16); }

std::string prefix_of(const TemplateOptions& options) {
  const std::string given =
      options.file.empty() ? "" : hash_hex(read_file(options.file, 1024 * kMegabyte));
  return short_hash(fmt::format("{} {} {} {} {}", software_version(), given, options.voxel_mm,
                                static_cast<int>(options.freedom), options.mirrors));
}

/// Of those that fit, the one with most members. Empty if there is none.
Path find_template(const Cohort& cohort, const std::string& prefix, const Path& work,
                   GroupTemplate& group) {
  std::set<std::string> keys;
  for (const Cohort::Member& person : cohort.people) keys.insert(member_key(person.job));
  Path found;
  for (const Path& folder : std::set<Path>(fs::directory_iterator(work), {})) {
    v1::StoredTemplate stored;
    if (!folder.filename().string().starts_with(prefix) ||
        !try_work_file(folder / "template", stored))
      continue;
    const auto stays = [&](const auto& member) { return keys.contains(member.key()); };
    if (stored.members_size() <= std::ssize(group.members) ||
        !std::ranges::all_of(stored.members(), stays))
      continue;
    group = from_message(stored);
    found = folder;
  }
  return found;
}

GroupTemplate build_from(const Cohort& cohort, const TemplateOptions& options) {
  const std::size_t count = std::min(cohort.people.size(), kMostMembers);
  log::info("Building the template from {} people", count);
  const Grid grid = options.file.empty() ? Grid() : read_template(options.file).image.grid;
  std::vector<std::pair<std::string, Person>> people;
  std::string failure;
  for (std::size_t i = 0; i < count; ++i) {
    const v1::PersonJob& job = cohort.people[i * cohort.people.size() / count].job;
    try {
      people.emplace_back(member_key(job), person_of(job, grid));
    } catch (const Error& error) {
      failure = error.what();  // Their own step reports it.
    }
  }
  if (people.empty()) throw Error("nobody's scan can be used. The last: {}", failure);
  return build_template(people, options);
}

}  // namespace

std::string key_of(const v1::PersonJob& job) { return short_hash(job.SerializeAsString()); }

std::string member_key(const v1::PersonJob& job) {
  v1::PersonJob head = job;
  head.mutable_runs()->DeleteSubrange(1, job.runs_size() - 1);
  head.mutable_stamps()->DeleteSubrange(1, job.runs_size() - 1);
  return key_of(head);
}

Path provide_template(const Cohort& cohort, const TemplateOptions& options, const Path& work,
                      GroupTemplate& group) {
  const std::string prefix = prefix_of(options);
  if (Path found = find_template(cohort, prefix, work, group); !found.empty()) {
    log::info("Keeping the template of {} people in {}", group.members.size(), found.string());
    if (2 * group.members.size() <= std::min(cohort.people.size(), kMostMembers)) {
      log::warning("the cohort has outgrown that template. Delete its folder to build a new one.");
    }
    return found;
  }
  group = build_from(cohort, options);
  const v1::StoredTemplate stored = to_message(group);
  Path folder = work / fmt::format("{}-{}", prefix, short_hash(stored.SerializeAsString()));
  fs::create_directories(folder);
  write_work_file(folder / "template", stored);
  return folder;
}

}  // namespace boldloop
