#include "offline/tuning.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "models/sbc.hpp"
#include "offline/evidence.hpp"

namespace boldloop {
namespace {

template <typename Value>
std::vector<Value> choices(const std::optional<Value>& fixed, std::vector<Value> defaults) {
  return fixed ? std::vector{*fixed} : std::move(defaults);
}

/// The best place in a grid of scores, whose last axis varies fastest. Each loss is first averaged
/// with its neighbours': a few runs rank settings noisily, and a lone winner is mostly luck.
std::size_t steadiest(const std::vector<Score>& scores, const std::vector<std::size_t>& shape) {
  std::vector<double> losses(scores.size());
  std::ranges::transform(scores, losses.begin(),
                         [](const Score& score) { return score.calibration.loss; });
  std::size_t stride = scores.size();
  for (const std::size_t size : shape) {
    stride /= size;
    const std::vector<double> before = losses;
    for (std::size_t i = 0; i < losses.size(); ++i) {
      const std::size_t place = i / stride % size;
      losses[i] = (before[place > 0 ? i - stride : i] + 2 * before[i] +
                   before[place + 1 < size ? i + stride : i]) /
                  4;
    }
  }
  return std::ranges::min_element(losses) - losses.begin();
}

/// The SVM stands in for averages, and for classifiers that are too slow to try at every setting.
void choose_features(const TrainingSet& set, const Validator& validator, const FixedSettings& fixed,
                     Settings& settings) {
  constexpr double kRunningMean = std::numeric_limits<double>::infinity();
  const Classifier* own = settings.classifiers.front();
  auto widths = choices(fixed.fwhm_mm, {0.0, 4.0, 8.0});
  const auto drifts = choices(fixed.drift_s, {kRunningMean, 120.0, 60.0, 30.0});
  auto counts = choices(fixed.voxels, {100, 300, 1000, 3000});
  // A kernel needs each voxel on its own, so the largest choices would slow the live path.
  if (own->has_gamma) widths = choices(fixed.fwhm_mm, {0.0, 4.0});
  if (own->has_gamma) counts = choices(fixed.voxels, {100, 300, 1000});
  const auto all = static_cast<int>(set.space->mask.size());
  for (int& count : counts) count = std::min(count, all);
  counts.erase(std::ranges::unique(counts).begin(), counts.end());
  std::vector<Trial> trials;
  trials.reserve(counts.size());
  for (const int count : counts)
    trials.push_back({own->quick && settings.classifiers.size() == 1 ? own : find_classifier("svm"),
                      count, settings.hyper});

  Progress progress("Choosing settings", widths.size() * drifts.size());
  std::vector<std::vector<Score>> by_drift(drifts.size());
  for (const double width : widths) {
    const std::vector<Matrix> smoothed = set.smoothed(width);
    parallel_for(drifts.size(), [&](std::size_t i) {
      std::ranges::copy(
          score_all(validator, validator.run(Features(set, smoothed, drifts[i]), trials)),
          std::back_inserter(by_drift[i]));
      progress.advance();
    });
  }
  // A short time constant erases any state that lasts or repeats, which training runs may never
  // show. So it has to earn its place.
  Score best;
  for (std::size_t i = 0; i < drifts.size(); ++i) {
    const std::size_t place = steadiest(by_drift[i], {widths.size(), counts.size()});
    if (i > 0 && !validator.is_clearly_better(by_drift[i][place], best)) continue;
    best = by_drift[i][place];
    settings.drift_s = drifts[i];
    settings.fwhm_mm = widths[place / counts.size()];
    settings.voxels = own->sparse && !fixed.voxels ? all : counts[place % counts.size()];
  }
}

/// Chooses what this classifier reads and is not fixed yet, and fixes it for the next.
HeldOut choose_own(const Validator& validator, const Features& features,
                   const Classifier* classifier, FixedSettings& fixed, Tuning& tuning) {
  Hyperparameters& hyper = tuning.settings.hyper;
  const std::vector<double> usual_costs = classifier->has_gamma
                                              ? std::vector{1.0, 10.0, 100.0}
                                              : std::vector{0.1, 0.3, 1.0, 3.0, 10.0, 30.0};
  const auto costs =
      classifier->has_cost ? choices(fixed.cost, usual_costs) : std::vector{hyper.cost};
  const auto shrinkages = classifier->has_shrinkage
                              ? choices(fixed.shrinkage, {0.1, 0.3, 0.5, 0.7, 0.9, 0.97})
                              : std::vector{hyper.shrinkage};
  const auto gammas =
      classifier->has_gamma ? choices(fixed.gamma, {0.01, 0.1, 1.0}) : std::vector{hyper.gamma};
  std::vector<Trial> trials;
  for (const double cost : costs) {
    for (const double shrinkage : shrinkages) {
      for (const double gamma : gammas) {
        Hyperparameters& tried = trials.emplace_back(tuning.trial(classifier)).hyper;
        std::tie(tried.cost, tried.shrinkage, tried.gamma) = std::tuple(cost, shrinkage, gamma);
      }
    }
  }
  std::vector<HeldOut> results = validator.run(features, trials);
  const std::size_t best =
      steadiest(score_all(validator, results), {costs.size(), shrinkages.size(), gammas.size()});
  hyper = trials[best].hyper;
  if (classifier->has_cost) fixed.cost = hyper.cost;
  return std::move(results[best]);
}

Tuning tune_named(const TrainingSet& set, const Validator& validator, bool automatic,
                  const std::string& classifier, FixedSettings fixed) {
  Tuning tuning{.settings = {.classifiers = parse_classifiers(classifier)},
                .fold_unit = validator.fold_unit()};
  Settings& settings = tuning.settings;
  Hyperparameters& hyper = settings.hyper;
  hyper = {fixed.cost.value_or(hyper.cost),
           fixed.shrinkage.value_or(hyper.shrinkage),
           hyper.gamma,
           fixed.members.value_or(0),
           fixed.subspace.value_or(0),
           fixed.vote,
           fixed.persistence_s};
  const Classifier& first = *settings.classifiers.front();
  tuning.by_class = settings.classifiers.size() > 1 || set.base;
  if (set.base && !first.averages && !set.base->classes.empty()) {
    throw Error("{} cannot continue a model; auto, lda, logistic and svm can.", first.name);
  }
  if (set.base) fixed.drift_s = set.base->drift_time_constant_s;
  choose_features(set, validator, fixed, settings);

  const std::vector<Matrix> smoothed = set.smoothed(settings.fwhm_mm);
  const Features features(set, smoothed, settings.drift_s);
  if (first.ensemble && (!fixed.members || !fixed.subspace)) {
    log::info("Choosing the ensemble's size: up to 4,000 fits for each pair of classes");
    choose_ensemble(Selection(set, smoothed, tuning).problem, hyper);
  }
  std::vector<HeldOut> parts;
  parts.reserve(settings.classifiers.size());
  for (const Classifier* part : settings.classifiers)
    parts.push_back(choose_own(validator, features, part, fixed, tuning));

  const auto persistences_s = persistences_to_try(fixed, automatic);
  const bool filtered = !first.temporal && persistences_s.back() > 0;
  // Averaging and filtering both need decisions that are log-odds.
  for (const Score& score : score_all(validator, parts)) {
    tuning.gains.push_back(tuning.by_class || filtered
                               ? score.calibration.sharpness / static_cast<double>(parts.size())
                               : 1);
  }
  HeldOut evidence = combined(parts, tuning.gains);
  if (set.base) evidence = choose_share(set, validator, evidence, fixed, tuning);
  tuning.score = validator.score(evidence);
  if (filtered) choose_filter(validator, evidence, persistences_s, tuning);
  return tuning;
}

}  // namespace

void Tuning::scale_gains(double factor) {
  for (double& gain : gains) gain *= factor;
  base_gain *= factor;
}

Selection::Selection(const TrainingSet& set, const std::vector<Matrix>& smoothed,
                     const Tuning& chosen, Indices ranked)
    : voxels(std::move(ranked)), problem(set.outline()) {
  const Features features(set, smoothed, chosen.settings.drift_s);
  const Trial trial = chosen.trial(chosen.settings.classifiers.front());
  const Anova sums = features.sums(Indices(problem.labelled().size(), 0)).front();
  const Eigen::ArrayXf spreads = sums.standard_deviations();
  std::erase_if(voxels, [&](int voxel) { return spreads[voxel] == 0; });
  if (voxels.empty()) voxels = sums.best_features(trial.voxels);
  scales = spreads(voxels) / trial.voxel_weights(std::ssize(voxels));
  problem.features = features.columns(voxels, scales);
}

Tuning tune(const TrainingSet& set, const std::string& classifier, const FixedSettings& fixed) {
  const Validator validator(set);
  if (classifier != kAutomatic) return tune_named(set, validator, false, classifier, fixed);
  // LDA gains most from plenty of data, but suffers most when a run's baseline is off.
  const Tuning steady = tune_named(set, validator, true, "logistic+svm", fixed);
  const Tuning sharp = tune_named(set, validator, true, "lda", fixed);
  // Folds of a few runs cannot show that, so there it must win clearly.
  constexpr std::size_t kEnoughRuns = 5;
  const bool wins = set.runs.size() >= kEnoughRuns
                        ? sharp.score.calibration.loss < steady.score.calibration.loss
                        : validator.is_clearly_better(sharp.score, steady.score);
  return wins ? sharp : steady;
}

}  // namespace boldloop
