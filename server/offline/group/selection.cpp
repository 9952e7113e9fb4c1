#include "offline/group/selection.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "offline/person_files.hpp"
#include "store/bids.hpp"
#include "store/bids_dataset.hpp"
#include "store/participants.hpp"
#include "store/sidecar.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

/// "1" and "ses-1" both name a session.
bool is_wanted(const Path& run, const std::string& entity, const std::vector<std::string>& wanted) {
  const std::string own = bids_entities(run)[entity];
  return wanted.empty() || find_name(wanted, own) ||
         find_name(wanted, fmt::format("{}-{}", entity, own));
}

std::string column_of(const std::string& condition) {
  return trimmed(condition.substr(0, condition.find('=')));
}

/// Returns whether the person is selected, and reads their side.
bool read_row(const Participants& table, const CohortOptions& options, SelectedPerson& person,
              Cohort& cohort) {
  if (!table.lists(person.id)) {
    cohort.exclude({person.name, "", "participants.tsv has no row for them."});
    return false;
  }
  std::string unknown;
  for (const std::string& condition : options.select) {
    if (table.meets(person.id, condition)) continue;
    unknown = column_of(condition);
    if (table.value(person.id, unknown)) return false;
  }
  if (!unknown.empty()) {
    cohort.exclude({person.name, "", fmt::format("participants.tsv gives no {}.", unknown)});
    return false;
  }
  const auto side =
      options.mirror_by.empty() ? std::nullopt : table.value(person.id, options.mirror_by);
  if (!side || folded(*side) == "none") return true;
  person.affected_right = is_right_side(*side);
  if (!person.affected_right) {
    cohort.exclude(
        {person.name, "",
         fmt::format("their {} is {:?}, not left, right or n/a.", options.mirror_by, *side)});
  }
  return person.affected_right.has_value();
}

std::vector<SelectedPerson> people_of(const Path& given, const std::string& prefix,
                                      const CohortOptions& options, Cohort& cohort,
                                      std::vector<Participants>& tables) {
  if (!is_bids_dataset(given)) {
    throw Error(
        "{}: not a BIDS dataset. Give the folder with dataset_description.json and the sub-* "
        "folders.",
        given.string());
  }
  const Path dataset = fs::canonical(given);
  const std::vector<std::string> ids = people_in(dataset);
  std::optional<Participants> table;
  if (!options.select.empty() || !options.mirror_by.empty())
    table.emplace(given / "participants.tsv", ids);
  std::vector<SelectedPerson> people;
  for (const std::string& id : ids) {
    SelectedPerson person{dataset, id, prefix + id};
    if (!table || read_row(*table, options, person, cohort)) people.push_back(person);
  }
  if (table) tables.push_back(*table);
  return people;
}

/// A value that nobody has is a slip, and would shrink the group unseen.
void check_values(const std::string& condition, const std::vector<Participants>& tables) {
  const std::string column = condition.substr(0, condition.find('='));
  std::vector<std::string> wanted;
  boost::split(wanted, condition.substr(std::min(column.size() + 1, condition.size())),
               boost::is_any_of(","));
  for (const std::string& value : wanted) {
    const std::string one = fmt::format("{}={}", column, value);
    for (const Participants& table : tables) {
      for (const std::string& cell : table.values(column_of(condition))) {
        if (without_last_stop(cell) != without_last_stop(value) || find_name(wanted, cell))
          continue;
        throw Error("participants.tsv: {:?} may mean {}. Spell them alike, or apart.", cell, one);
      }
    }
    if (std::ranges::any_of(tables,
                            [&](const Participants& table) { return table.anyone_meets(one); }))
      continue;
    throw Error("nobody is selected by {}. That column holds {}.", one,
                listed(tables.front().values(column_of(condition))));
  }
  for (const Participants& table : tables)
    log::info("Selecting {} among the values {}", condition,
              listed(table.values(column_of(condition))));
}

std::vector<std::string> only_task(const std::vector<SelectedPerson>& people, bool events_given) {
  std::set<std::string> tasks;
  for (const SelectedPerson& person : people) {
    for (const Path& run : person.runs) {
      if (events_given || find_events_file(run)) tasks.insert(folded(bids_entities(run)["task"]));
    }
  }
  std::vector<std::string> names(tasks.begin(), tasks.end());
  if (names.size() > 1)
    throw Error("there are several tasks: {}. Choose with --task.", listed(names));
  return names;
}

}  // namespace

std::vector<SelectedPerson> select_people(const std::vector<Path>& datasets,
                                          const CohortOptions& options, int echo, bool events_given,
                                          Cohort& cohort) {
  std::vector<SelectedPerson> people;
  std::set<Path> seen;
  std::vector<Participants> tables;
  for (const Path& dataset : datasets) {
    // Whole paths stay out of the model, so datasets of one name go by their place in the list.
    const auto name_of = [](const Path& path) {
      return fs::weakly_canonical(path).filename().string();
    };
    const std::string name = std::ranges::count(datasets, name_of(dataset), name_of) == 1
                                 ? name_of(dataset)
                                 : std::to_string(seen.size() + 1);
    std::ranges::move(
        people_of(dataset, datasets.size() == 1 ? "" : name + '/', options, cohort, tables),
        std::back_inserter(people));
    if (!seen.insert(fs::canonical(dataset)).second)
      throw Error("{}: it is given twice. Give each dataset once.", dataset.string());
  }
  for (const std::string& condition : options.select) check_values(condition, tables);
  if (people.empty())
    throw Error("{}: nobody is selected. Check --select against participants.tsv.",
                datasets.front().string());
  for (SelectedPerson& person : people) {
    person.runs = bold_files(person.dataset / person.id, echo);
    std::erase_if(person.runs, [&](const Path& run) {
      const std::string reason = reason_against_training(run, options.with_feedback);
      if (!reason.empty() && !options.tasks.empty() && is_wanted(run, "task", options.tasks))
        throw Error("{}: {}", run.string(), reason);
      return !reason.empty() || !is_wanted(run, "ses", options.sessions);
    });
  }
  const std::vector<std::string> tasks =
      options.tasks.empty() ? only_task(people, events_given) : options.tasks;
  for (SelectedPerson& person : people) {
    std::erase_if(person.runs, [&](const Path& run) { return !is_wanted(run, "task", tasks); });
    if (person.runs.empty())
      cohort.exclude({person.name, "", "they have no run of this task and session."});
  }
  std::erase_if(people, [](const SelectedPerson& person) { return person.runs.empty(); });
  return people;
}

}  // namespace boldloop
