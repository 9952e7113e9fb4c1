#include "session/localiser_score.hpp"

#include <numeric>

#include "base/text.hpp"
#include "offline/held_out.hpp"
#include "offline/sampled_run.hpp"
#include "study/bids_export.hpp"

namespace boldloop {
namespace {

std::vector<v1::KeptRun> localisers_of(const Visit& visit) {
  std::vector<v1::KeptRun> runs = visit.runs();
  std::erase_if(runs, [&](const v1::KeptRun& run) {
    return run.identity().visit() != visit.number() ||
           run.identity().kind() != v1::Protocol::KIND_LOCALISER;
  });
  return runs;
}

bool needs_score(const v1::SourceStatus& model, const std::vector<v1::KeptRun>& localisers) {
  const auto has_trained_it = [&](const v1::KeptRun& run) {
    return has_runs(model.learned_from(), std::array{run});
  };
  return !has_runs(model.scored_on(), localisers) &&
         std::ranges::none_of(localisers, has_trained_it);
}

/// With those of the model's classes that the runs have.
LabelledRuns label_for(const Model& model, std::vector<RecordedRun> runs, const v1::Study& study) {
  LabelOptions options{.column = "class", .delay_s = study.feedback().delay_s()};
  std::vector<std::string> present = read_run_events(runs, options).labels;
  present.emplace_back("rest");
  std::ranges::copy_if(
      model.classes, std::back_inserter(options.classes),
      [&](const std::string& name) { return find_name(present, name).has_value(); });
  if (options.classes.size() < 2)
    throw Error("it has fewer than two of the model's classes, which are {}.",
                listed(model.classes));
  return label_runs(std::move(runs), options);
}

/// In the model's numbering of the classes. Throws if the runs say nothing about its accuracy.
Outcomes outcomes_on(const LabelledRuns& data, const std::shared_ptr<const Model>& model) {
  Split all{.runs = Indices(data.runs.size())};
  std::iota(all.runs.begin(), all.runs.end(), 0);
  const HeldOutSession session = decode_held_out(data, all, {model}, Serving::in_study);
  if (!session.refusal.empty()) {
    throw Error(
        "the model refuses it. If it was somebody else's, use `session abort --run N`. The "
        "reason: {}",
        session.refusal);
  }
  Outcomes outcomes = outcomes_of(data, all, data.labels, session.measurements.front());
  if (2 * std::ranges::count(outcomes, kNoLabel, &Outcome::decoded) > std::ssize(outcomes))
    throw Error("most of its volumes get no value, from head motion or too little rest.");
  for (Outcome& outcome : outcomes)
    outcome.truth =
        static_cast<int>(find_name(model->classes, data.classes[outcome.truth]).value_or(0));
  return outcomes;
}

void score(Visit& visit, const v1::Source& source, const ModelFile& file,
           const std::vector<v1::KeptRun>& localisers) {
  std::vector<RecordedRun> runs;
  std::vector<v1::KeptRun> unseen;
  for (const v1::KeptRun& localiser : localisers) {
    std::vector run{open_run(bold_path(visit.study().folder, localiser.identity()))};
    keep_in_memory(run);
    // Somebody may have trained it by hand, on this very run.
    if (std::ranges::count(file.provenance.runs(), hash_of_voxels(run.front()),
                           &v1::TrainingRun::hash) > 0)
      continue;
    runs.push_back(std::move(run.front()));
    unseen.push_back(localiser);
  }
  if (runs.empty()) return;

  const LabelledRuns data = label_for(*file.model, std::move(runs), visit.study().file.settings);
  const Outcomes outcomes = outcomes_on(data, file.model);
  const auto classes = static_cast<int>(file.model->classes.size());
  visit.sources().rescore(source, file, confusion_of(outcomes, classes).balanced_accuracy(),
                          permutation_p_value(outcomes, classes), unseen);
}

}  // namespace

std::string score_on_localisers(Session& session, const v1::Source& source) {
  try {
    Visit& visit = session.visit();
    const std::vector<v1::KeptRun> localisers = localisers_of(visit);
    if (source.is_region() || localisers.empty()) return {};
    const auto file = visit.sources().load(source);
    // The dataset has no column for a regression's target.
    if (file->model->classes.empty() || !needs_score(visit.sources().status(source), localisers))
      return {};
    session.require_journal();
    session.archiver().exported_runs();
    score(visit, source, *file, localisers);
    return {};
  } catch (const std::exception& failure) {
    return fmt::format("It is not scored on the localiser: {}", failure.what());
  }
}

v1::SourceStatus status_after_scoring(Session& session, const v1::Source& source) {
  const std::string note = score_on_localisers(session, source);
  v1::SourceStatus status = session.visit().sources().status(source);
  status.set_advice(std::string(trimmed(note + " " + status.advice())));
  return status;
}

}  // namespace boldloop
