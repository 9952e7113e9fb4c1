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

/// Whether a choice that suffers more when a run drifts or its baseline is off should be made.
/// Folds of a few runs cannot show that risk, so there it must win clearly.
bool outweighs_risk(const TrainingSet& set, const Validator& validator, const Score& risky,
                    const Score& safe) {
  constexpr std::size_t kEnoughRuns = 5;
  return set.runs.size() >= kEnoughRuns ? risky.calibration.loss < safe.calibration.loss
                                        : validator.is_clearly_better(risky, safe);
}

/// The safest comes first.
std::vector<Recipe> recipes_to_try(const TrainingSet& set, const FixedSettings& fixed) {
  if (set.base) return {set.base_decoder().recipe};
  std::vector<Recipe> recipes;
  // A short running mean erases any state that lasts or repeats, and a long memory between
  // blocks lets drift through. Training runs may show neither.
  for (const double memory_s : set.is_scheduled
                                   ? choices(fixed.memory_s, {kDecoderMemoryS, 2 * kDecoderMemoryS})
                                   : choices(fixed.drift_s, {HUGE_VAL, 120.0, 60.0, 30.0}))
    recipes.push_back({set.is_scheduled, memory_s});
  return recipes;
}

/// The SVM stands in for averages, and for classifiers that are too slow to try at every setting.
const Classifier* stand_in_for(const Settings& settings) {
  const Classifier* own = settings.classifiers.front();
  return own->quick && settings.classifiers.size() == 1 ? own : find_classifier("svm");
}

/// An average evens out the errors of rough fits, but a classifier on its own loses accuracy by
/// them.
bool allows_rough_fits(const Settings& settings) { return settings.classifiers.size() > 1; }

/// Chooses smoothing, recipe and voxel count for each candidate, in one pass over the features.
void choose_features(const TrainingSet& set, const Validator& validator, const FixedSettings& fixed,
                     std::vector<Settings>& candidates) {
  // A kernel needs each voxel on its own, so the largest choices would slow the live path.
  const bool has_kernel = candidates.front().classifiers.front()->has_gamma;
  const auto widths =
      has_kernel ? choices(fixed.fwhm_mm, {0.0, 4.0}) : choices(fixed.fwhm_mm, {0.0, 4.0, 8.0});
  auto counts = has_kernel ? choices(fixed.voxels, {100, 300, 1000})
                           : choices(fixed.voxels, {100, 300, 1000, 3000});
  const std::vector<Recipe> recipes = recipes_to_try(set, fixed);
  const auto all = static_cast<int>(set.space->mask.size());
  for (int& count : counts) count = std::min(count, all);
  counts.erase(std::ranges::unique(counts).begin(), counts.end());
  std::vector<Trial> trials;
  for (const Settings& settings : candidates) {
    for (const int count : counts)
      trials.push_back(
          {stand_in_for(settings), count, settings.hyper, false, allows_rough_fits(settings)});
  }

  Progress progress("Choosing settings", widths.size() * recipes.size());
  // For each candidate and recipe, a grid of widths by counts.
  std::vector scores(candidates.size(), std::vector<std::vector<Score>>(recipes.size()));
  for (const double width : widths) {
    const std::vector<Matrix> smoothed = set.smoothed(width);
    parallel_for(recipes.size(), [&](std::size_t recipe) {
      const auto found =
          score_all(validator, validator.run(Features(set, smoothed, recipes[recipe]), trials));
      for (std::size_t i = 0; i < found.size(); ++i)
        scores[i / counts.size()][recipe].push_back(found[i]);
      progress.advance();
    });
  }

  for (std::size_t candidate = 0; candidate < candidates.size(); ++candidate) {
    Settings& settings = candidates[candidate];
    Score best;
    for (std::size_t i = 0; i < recipes.size(); ++i) {
      const std::vector<Score>& grid = scores[candidate][i];
      const std::size_t place = steadiest(grid, {widths.size(), counts.size()});
      // No number of training runs shows what a short running mean does to a lasting state.
      if (i > 0 && !(set.is_scheduled ? outweighs_risk(set, validator, grid[place], best)
                                      : validator.is_clearly_better(grid[place], best)))
        continue;
      best = grid[place];
      settings.recipe = recipes[i];
      settings.fwhm_mm = widths[place / counts.size()];
      const bool takes_all = settings.classifiers.front()->sparse && !fixed.voxels;
      settings.voxels = takes_all ? all : counts[place % counts.size()];
    }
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
        trials.back().is_rough = allows_rough_fits(tuning.settings);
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

Settings first_settings(const TrainingSet& set, const std::string& classifier,
                        const FixedSettings& fixed) {
  Settings settings{.classifiers = parse_classifiers(classifier)};
  Hyperparameters& hyper = settings.hyper;
  hyper = {fixed.cost.value_or(hyper.cost),
           fixed.shrinkage.value_or(hyper.shrinkage),
           hyper.gamma,
           fixed.members.value_or(0),
           fixed.subspace.value_or(0),
           fixed.vote,
           fixed.persistence_s};
  const Classifier& first = *settings.classifiers.front();
  if (set.base && !first.averages && !set.base->classes.empty()) {
    throw Error("{} cannot continue a model; auto, lda, logistic and svm can.", first.name);
  }
  return settings;
}

/// Chooses all that follows the features, which `candidate` has.
Tuning tune_candidate(const TrainingSet& set, const Validator& validator, bool automatic,
                      const Settings& candidate, FixedSettings fixed) {
  Tuning tuning{.settings = candidate, .fold_unit = validator.fold_unit()};
  Settings& settings = tuning.settings;
  const Classifier& first = *settings.classifiers.front();
  tuning.by_class = settings.classifiers.size() > 1 || set.base;

  const std::vector<Matrix> smoothed = set.smoothed(settings.fwhm_mm);
  const Features features(set, smoothed, settings.recipe);
  if (first.ensemble && (!fixed.members || !fixed.subspace)) {
    log::info("Choosing the ensemble's size: up to 4,000 fits for each pair of classes");
    choose_ensemble(Selection(set, smoothed, tuning).problem, settings.hyper);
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
  if (filtered) evidence = choose_filter(validator, evidence, persistences_s, tuning);
  if (set.is_scheduled) tuning.feedback_gain = validator.feedback_gain(evidence, tuning.score);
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
  const Features features(set, smoothed, chosen.settings.recipe);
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
  const bool automatic = classifier == kAutomatic;
  std::vector candidates{first_settings(set, automatic ? "logistic+svm" : classifier, fixed)};
  if (automatic) candidates.push_back(first_settings(set, "lda", fixed));
  choose_features(set, validator, fixed, candidates);
  std::vector<Tuning> tunings(candidates.size());
  parallel_for(candidates.size(), [&](std::size_t i) {
    tunings[i] = tune_candidate(set, validator, automatic, candidates[i], fixed);
  });
  const Tuning& steady = tunings.front();
  if (!automatic) return steady;
  // LDA gains most from plenty of data, but suffers most when a run's baseline is off.
  const Tuning& sharp = tunings.back();
  return outweighs_risk(set, validator, sharp.score, steady.score) ? sharp : steady;
}

}  // namespace boldloop
