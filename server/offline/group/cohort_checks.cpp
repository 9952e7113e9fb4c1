#include "offline/group/cohort_checks.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace boldloop {

void keep_usual_phase_encoding(Cohort& cohort) {
  std::vector<Acquisition> all;
  all.reserve(cohort.people.size());
  for (const Cohort::Member& person : cohort.people)
    all.push_back(cohort.acquisition_of(person, person.runs.front()));
  std::erase_if(all, [](const Acquisition& one) { return one.phase_encoding.isZero(); });
  if (all.empty()) return;
  const Acquisition usual = std::ranges::min(all, {}, [&](const Acquisition& one) {
    return std::pair(std::ranges::count_if(
                         all, [&](const auto& other) { return one.is_distorted_unlike(other); }),
                     !one.has_polarity);
  });
  std::erase_if(cohort.people, [&](const Cohort::Member& person) {
    const Acquisition own = cohort.acquisition_of(person, person.runs.front());
    if (!own.is_distorted_unlike(usual)) return false;
    cohort.exclude({person.name, "",
                    fmt::format("their phase encoding is {}, and most people's {}. To mix them, "
                                "add --allow-phase-encoding.",
                                own.phase_encoding_name(), usual.phase_encoding_name())});
    return true;
  });
}

void check_classes(const Cohort& cohort) {
  for (int label = 0; label < std::ssize(cohort.data.classes); ++label) {
    std::vector<std::string> holders;
    for (const Cohort::Member& person : cohort.people) {
      const auto has_it = [&](int run) {
        return std::ranges::count(cohort.data.labels[run], label) > 0;
      };
      if (std::ranges::any_of(person.runs, has_it)) holders.push_back(person.name);
    }
    if (2 * holders.size() > cohort.people.size() || cohort.people.size() < 2) continue;
    throw Error(
        "only the events of {} have the label '{}'. Correct them, or choose the classes with "
        "--classes.",
        holders.empty() ? "people who are left out" : listed(holders), cohort.data.classes[label]);
  }
}

void warn_of_missing_lesions(const Cohort& cohort) {
  std::vector<std::string> without;
  for (const Cohort::Member& person : cohort.people) {
    if (person.job.lesion().empty()) without.push_back(person.name);
  }
  if (!without.empty() && without.size() < cohort.people.size())
    log::warning("no lesion mask was found for {}.", listed(without));
}

}  // namespace boldloop
