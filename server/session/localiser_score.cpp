#include "session/localiser_score.hpp"

#include <numeric>

#include "base/log.hpp"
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

  const LabelledRuns data =
      label_runs(std::move(runs), {.column = "class",
                                   .classes = file.model->classes,
                                   .delay_s = visit.study().file.settings.feedback().delay_s()});
  Split all{.runs = Indices(data.runs.size())};
  std::iota(all.runs.begin(), all.runs.end(), 0);
  const Outcomes outcomes = outcomes_in_study(data, all, file.model);
  const auto classes = static_cast<int>(data.classes.size());
  visit.sources().rescore(source, file, confusion_of(outcomes, classes).balanced_accuracy(),
                          permutation_p_value(outcomes, classes), unseen);
}

}  // namespace

void score_on_localisers(Session& session, const v1::Source& source) {
  try {
    Visit& visit = session.visit();
    const std::vector<v1::KeptRun> localisers = localisers_of(visit);
    if (source.is_region() || localisers.empty()) return;
    const auto file = visit.sources().load(source);
    // The dataset has no column for a regression's target.
    if (file->model->classes.empty() || !needs_score(visit.sources().status(source), localisers))
      return;
    session.require_journal();
    session.archiver().exported_runs();
    score(visit, source, *file, localisers);
  } catch (const std::exception& failure) {
    log::warning({.session = session.id()}, "the model '{}' is not scored on the localiser: {}",
                 source.name(), failure.what());
  }
}

void score_on_localisers(Session& session) {
  for (const v1::Source* source : session.visit().needed_sources())
    score_on_localisers(session, *source);
}

}  // namespace boldloop
