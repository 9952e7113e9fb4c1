#include "offline/training.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/version.hpp"
#include "models/sbc.hpp"

namespace boldloop {
namespace {

v1::Provenance describe(const LabelledRuns& data, const TrainingSet& set, const Tuning& chosen) {
  v1::Provenance provenance;
  provenance.set_software_version(software_version());
  provenance.set_created_unix_s(unix_now_ns() / std::nano::den);
  provenance.set_classifier(chosen.settings.classifier_name());
  for (std::size_t i = 0; i < data.runs.size(); ++i) {
    v1::TrainingRun& run = *provenance.add_runs();
    run.set_file_name(data.runs[i].name);
    run.set_hash(set.runs[i].sampled->hash);
    run.set_volumes(data.runs[i].volume_count);
    run.set_repetition_time_s(data.runs[i].info.repetition_time_s);
  }
  provenance.set_label_delay_s(data.delay_s);
  const Design design = set.design();
  for (int label = 0; label < design.class_count; ++label) {
    provenance.add_class_volumes(std::ranges::count(design.labels, label));
  }
  provenance.set_options(chosen.settings.as_options());
  provenance.set_validation(chosen.fold_unit);
  provenance.set_validation_accuracy(chosen.score.accuracy);
  return provenance;
}

}  // namespace

TrainingSet::Run training_run(const LabelledRuns& data, std::size_t run,
                              const SampledRun& sampled) {
  return {&sampled, data.labels[run], data.runs[run].info.repetition_time_s,
          data.targets.empty() ? std::vector<double>() : data.targets[run]};
}

Model fit_model(const TrainingSet& set, const std::vector<Matrix>& smoothed, const Tuning& chosen) {
  const Settings& settings = chosen.settings;
  const Trial first = chosen.trial(settings.classifiers.front());
  const Selection selection(set, Features(set, smoothed, settings.drift_s), first);
  const Problem& problem = selection.problem;
  Fit fit = first.fit(problem);
  fit.head.gain *= chosen.gains.front();
  for (std::size_t i = 1; i < settings.classifiers.size(); ++i) {
    const Fit part = chosen.trial(settings.classifiers[i]).fit(problem);
    const double share = chosen.gains[i] / chosen.gains.front();
    fit.maps += static_cast<float>(share) * part.maps;
    fit.head.biases += share * part.head.biases;
  }
  Model model{
      .space = set.space,
      .smoothing_fwhm_mm = settings.fwhm_mm,
      .selected = selection.voxels,
      .voxel_scales = selection.scales,
      .maps = fit.maps,
      .map_spreads = fit.projections(problem.features).array().square().colwise().mean().sqrt(),
      .drift_time_constant_s = settings.drift_s,
      .head = fit.head,
      .persistence_s = settings.hyper.persistence_s.value_or(fit.persistence_s),
      .sharpness = chosen.score.calibration.sharpness};
  if (problem.targets.empty()) {
    model.classes = set.classes;
  } else {
    const auto [lowest, highest] = std::ranges::minmax(pick(problem.targets, problem.labelled()));
    model.target_range = {lowest, highest};
  }
  return model;
}

TrainedModel train(const LabelledRuns& data, const std::string& classifier,
                   const TrainingOptions& options) {
  TrainingSet set{.space = make_space(data.runs.front(), options.mask), .classes = data.classes};
  const std::vector<SampledRun> sampled = sample_runs(data.runs, set.space);
  for (std::size_t i = 0; i < sampled.size(); ++i)
    set.runs.push_back(training_run(data, i, sampled[i]));
  const Tuning chosen = tune(set, classifier, options.fixed);
  const std::vector<Matrix> smoothed = set.smoothed(chosen.settings.fwhm_mm);
  TrainedModel trained{fit_model(set, smoothed, chosen), describe(data, set, chosen)};
  trained.model.target = data.target_name;
  // Guessing has a cross-entropy of log(classes).
  if (data.targets.empty() &&
      chosen.score.calibration.loss > 0.98 * std::log(data.classes.size())) {
    log::warning(
        "held-out decisions are no better than guesses, so probabilities will stay flat. Add "
        "runs.");
  }
  if (options.map_repeats > 0) {
    const Selection selection(set, Features(set, smoothed, chosen.settings.drift_s),
                              chosen.trial(chosen.settings.classifiers.front()));
    trained.predictive_map =
        predictive_map(selection.problem, chosen.settings.hyper, options.map_repeats);
  }
  return trained;
}

}  // namespace boldloop
