#include "offline/group/group_evaluation.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "offline/group/group_trainer.hpp"
#include "offline/group/person_step.hpp"
#include "offline/group/template_store.hpp"
#include "offline/group/work_files.hpp"
#include "offline/held_out.hpp"
#include "offline/motion_control.hpp"
#include "store/space_message.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kMostFolds = 10;

/// The model's space as adapted to someone unseen. It has no adaptation if that fails.
ModelSpace space_for(const Database& database, int person) {
  const Cohort::Member& member = database.cohort.people[person];
  const std::string key = member_key(member.job);
  ModelSpace space = *database.space;
  const Grid grid = space.reference.grid;
  if (!database.group.has(key)) {
    space.adaptation = std::make_shared<Adaptation>(from_message(
        read_work_file<v1::Adaptation>(database.entries[person].folder / "adaptation"), grid));
    return space;
  }
  const auto [adaptation, failure] =
      adapt(database.group.without(key, space), person_of(member.job, grid));
  if (failure.empty()) {
    space.adaptation = adaptation;
  } else {
    log::warning("{}: refused, which counts as wrong: {}.", member.name, failure);
  }
  return space;
}

}  // namespace

Evaluation evaluate_group(const Database& database, const std::vector<std::string>& classifiers,
                          const FixedSettings& fixed) {
  const LabelledRuns& data = database.cohort.data;
  const Indices people = database.included();
  if (people.size() < 3)
    throw Error(
        "leaving a person out needs three, but {} are left. Add people, or mend those who are left "
        "out.",
        people.size());
  const GroupTrainer trainer(database, fixed);
  Evaluation evaluation{.left_out = "subject"};
  const std::size_t folds = std::min(kMostFolds, people.size());
  std::vector<std::vector<GroupTrainer::Result>> fits(folds);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    log::info("Leaving out part {} of {}", fold + 1, folds);
    Indices rest;
    for (std::size_t i = 0; i < people.size(); ++i) {
      if (i % folds != fold) rest.push_back(people[i]);
    }
    for (const std::string& name : classifiers) fits[fold].push_back(trainer.fit(name, rest));
  }
  for (std::size_t i = 0; i < classifiers.size(); ++i) {
    evaluation.classifiers.push_back({.name = classifiers[i],
                                      .folds = std::vector<FoldResult>(people.size()),
                                      .model = std::make_shared<Model>(fits.back()[i].model)});
  }

  log::info("Decoding each person");
  std::vector<Split> splits(people.size());
  Measurements motion(data.runs.size());
  parallel_for(people.size(), [&](std::size_t place) {
    const Split& split = splits[place] = {database.cohort.people[people[place]].name,
                                          database.runs_of(people[place])};
    const ModelSpace space = space_for(database, people[place]);
    for (std::size_t i = 0; i < classifiers.size(); ++i) {
      const auto& [model, chosen] = fits[place % folds][i];
      const auto adapted = std::make_shared<const Model>(model.in(space));
      const auto decode = [&](Serving serving) {
        Measurements measured(data.runs.size());
        if (space.adaptation)
          measured = decode_held_out(data, split, {adapted}, serving).measurements.front();
        for (const int run : split.runs) measured[run].resize(data.runs[run].volume_count);
        return measured;
      };
      const Measurements measured = decode(Serving::without_schedule);
      for (const int run : split.runs) motion[run] = measured[run];
      evaluation.classifiers[i].folds[place] = {
          split.name, chosen.unscheduled.settings, outcomes_of(data, split, data.labels, measured),
          chosen.in_study().settings,
          outcomes_of(data, split, data.labels, decode(Serving::in_study))};
    }
  });
  evaluation.motion_only = decode_from_motion(data, splits, motion);
  return evaluation;
}

}  // namespace boldloop
