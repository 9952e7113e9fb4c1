#include "offline/training.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/log.hpp"
#include "models/sbc.hpp"
#include "offline/continuation.hpp"
#include "offline/mask_report.hpp"

namespace boldloop {
namespace {

void warn_if_weak(const LabelledRuns& data, const Tuning& chosen) {
  constexpr double kLeastGain = 0.1;
  const auto classes = static_cast<double>(data.classes.size());
  const double chance = data.targets.empty() ? 1 / classes : 0;
  if (chosen.score.accuracy < chance + kLeastGain) {
    log::warning("the model is near chance ({:.2f}) even on its own data. Check events and delay.",
                 chance);
  }
  // Guessing has a cross-entropy of log(classes).
  if (data.targets.empty() && chosen.score.calibration.loss > 0.98 * std::log(classes)) {
    log::warning(
        "held-out decisions are no better than guesses, so probabilities will stay flat. Add "
        "runs.");
  }
  if (chosen.fold_unit == "half blocks") {
    log::warning("a class has only one block, so accuracy and probabilities are overconfident.");
  }
  if (chosen.settings.keep && chosen.base_accuracy < chance + kLeastGain) {
    log::warning("the base model scores only {:.2f} on the new runs, so it adds little.",
                 chosen.base_accuracy);
  }
}

}  // namespace

TrainingSet::Run training_run(const LabelledRuns& data, std::size_t run,
                              const SampledRun& sampled) {
  const double tr_s = data.runs[run].info.acquisition.repetition_time_s;
  TrainingSet::Run result{.sampled = &sampled,
                          .rows = sampled.rows,
                          .labels = data.labels[run],
                          .timing = {.repetition_time_s = tr_s}};
  if (!data.targets.empty()) result.targets = data.targets[run];
  if (const Plan& plan = data.plans[run]; plan.has_schedule) {
    result.timing = plan.timing(tr_s);
    result.motion_rule = plan.settings.motion_rule;
  }
  return result;
}

void continue_from(const ModelFile& base, TrainingSet& set) {
  for (const v1::TrainingRun& old : base.provenance.runs()) {
    if (std::ranges::any_of(set.runs,
                            [&](const auto& run) { return run.sampled->hash == old.hash(); })) {
      throw Error("the base model was trained on {} already. Give only new runs.", old.file_name());
    }
  }
  set.base = base.model;
}

Fit fit_classifiers(const Selection& selection, const Tuning& chosen) {
  const auto& classifiers = chosen.settings.classifiers;
  Fit fit = chosen.trial(classifiers.front()).fit(selection.problem);
  fit.head.gain *= chosen.gains.front();
  for (std::size_t i = 1; i < classifiers.size(); ++i) {
    const Fit part = chosen.trial(classifiers[i]).fit(selection.problem);
    const double share = chosen.gains[i] / chosen.gains.front();
    fit.maps += static_cast<float>(share) * part.maps;
    fit.head.biases += share * part.head.biases;
  }
  return fit;
}

Decoder make_decoder(const TrainingSet& set, const Selection& selection, const Fit& fit,
                     const Tuning& chosen) {
  const Settings& settings = chosen.settings;
  const Scores projections = fit.projections(selection.problem.features);
  const Decoder decoder{.recipe = settings.recipe,
                        .smoothing_fwhm_mm = settings.fwhm_mm,
                        .selected = selection.voxels,
                        .voxel_scales = selection.scales,
                        .maps = fit.maps,
                        .map_spreads = projections.array().square().colwise().mean().sqrt(),
                        .head = fit.head,
                        .persistence_s = settings.hyper.persistence_s.value_or(fit.persistence_s),
                        .sharpness = chosen.score.calibration.sharpness,
                        .feedback_gain = chosen.feedback_gain};
  return set.base ? add_base(set, decoder, chosen.base_gain) : decoder;
}

Decoder fit_decoder(const TrainingSet& set, const std::vector<Matrix>& smoothed,
                    const Tuning& chosen) {
  const Selection selection(set, smoothed, chosen);
  return make_decoder(set, selection, fit_classifiers(selection, chosen), chosen);
}

ModelTuning tune_model(const TrainingSet& set, const std::string& classifier, FixedSettings fixed) {
  ModelTuning chosen{tune(set, classifier, fixed)};
  const TrainingSet in_study = set.in_study();
  if (!in_study.has_enough_of(set)) return chosen;
  // The search for an ensemble's size takes minutes, and its result serves both fits.
  if (const Settings& first = chosen.unscheduled.settings; first.classifiers.front()->ensemble) {
    fixed.members = first.hyper.members;
    fixed.subspace = first.hyper.subspace;
  }
  chosen.scheduled = tune(in_study, classifier, fixed);
  return chosen;
}

Model blank_model(const TrainingSet& set) {
  Model model{.space = set.space};
  const Problem problem = set.outline();
  if (problem.targets.empty()) {
    model.classes = set.classes;
    return model;
  }
  std::vector<double> targets = pick(problem.targets, problem.labelled());
  if (set.base) std::ranges::copy(set.base->target_range, std::back_inserter(targets));
  const auto [lowest, highest] = std::ranges::minmax(targets);
  model.target_range = {lowest, highest};
  return model;
}

void describe(const LabelledRuns& data, const Indices& runs, const TrainingSet& set,
              const ModelTuning& both, v1::Provenance& provenance) {
  const Tuning& chosen = both.unscheduled;
  provenance.set_classifier(chosen.settings.classifier_name());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const RecordedRun& source = data.runs[runs[i]];
    v1::TrainingRun& run = *provenance.add_runs();
    run.set_file_name(source.name);
    run.set_hash(set.runs[i].sampled->hash);
    run.set_volumes(source.volume_count);
    run.set_repetition_time_s(source.info.acquisition.repetition_time_s);
  }
  provenance.set_label_delay_s(data.delay_s);
  const Design design = set.design();
  provenance.mutable_class_volumes()->Resize(design.class_count, 0);
  for (const int label : design.labels) ++(*provenance.mutable_class_volumes())[label];
  provenance.set_options(chosen.settings.as_options());
  provenance.set_validation(chosen.fold_unit);
  provenance.set_validation_accuracy(chosen.score.accuracy);
  provenance.set_kept_share(chosen.settings.keep.value_or(0));
  provenance.set_scheduled_classifier(both.scheduled ? both.scheduled->settings.classifier_name()
                                                     : "");
  provenance.set_scheduled_options(both.scheduled ? both.scheduled->settings.as_options() : "");
  provenance.set_scheduled_validation_accuracy(both.scheduled ? both.scheduled->score.accuracy : 0);
  warn_if_weak(data, chosen);
  if (!both.scheduled) log::warning("{}", without_study_fit(set));
}

std::string without_study_fit(const TrainingSet& set) {
  return fmt::format(
      "the model has no fit for runs with a schedule, so a study will serve it against a running "
      "mean, under which a lasting response fades. {}",
      set.base && !set.base->scheduled ? "Its base model has none; train that again."
                                       : "That fit needs events files whose gaps, or events named "
                                         "rest, give 8 s of rest early in each run.");
}

TrainedModel train(const LabelledRuns& data, const std::string& classifier,
                   const TrainingOptions& options) {
  const auto [space, masks] = make_space(data.runs, 0, options);
  TrainingSet set{.space = space, .classes = data.classes};
  const std::vector<SampledRun> sampled = sample_runs(data.runs, space);
  MaskReport report(masks, space->mask);
  Indices all;
  for (int i = 0; i < std::ssize(sampled); ++i) {
    set.runs.push_back(training_run(data, i, sampled[i]));
    report.add(sampled[i].values);
    all.push_back(i);
  }
  TrainedModel trained;
  if (options.base) {
    continue_from(*options.base, set);
    trained.provenance = options.base->provenance;
    trained.provenance.clear_masks();
    trained.provenance.set_continued_from(options.base->hash);
  }
  const ModelTuning both = tune_model(set, classifier, options.fixed);
  const Tuning& chosen = both.unscheduled;
  const Selection selection(set, set.smoothed(chosen.settings.fwhm_mm), chosen);
  trained.model = blank_model(set);
  trained.model.target = data.target_name;
  trained.model.unscheduled =
      make_decoder(set, selection, fit_classifiers(selection, chosen), chosen);
  if (both.scheduled) {
    trained.model.scheduled = fit_decoder(
        set.in_study(), set.smoothed(both.scheduled->settings.fwhm_mm), *both.scheduled);
  }
  describe(data, all, set, both, trained.provenance);
  report.write_to(trained.provenance);
  if (options.map_repeats > 0) {
    trained.predictive_map =
        predictive_map(selection.problem, chosen.settings.hyper, options.map_repeats);
  }
  return trained;
}

}  // namespace boldloop
