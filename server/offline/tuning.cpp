#include "offline/tuning.hpp"

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "models/calibration.hpp"
#include "models/confusion.hpp"
#include "models/svm.hpp"

namespace boldloop {
namespace {

template <typename Value>
std::vector<Value> choices(const std::optional<Value>& fixed, std::vector<Value> defaults) {
  return fixed ? std::vector{*fixed} : std::move(defaults);
}

void decide_held_out(const Matrix& kernel, const Design& design, const Folds& folds, int fold,
                     double cost, Scores& decisions) {
  const PairwiseSvm svm =
      fit_svm(kernel, design.labels, folds.training(fold), design.class_count, cost);
  const PairwiseHead head{.class_count = design.class_count, .biases = svm.biases};
  for (const int row : folds.held_out(fold)) {
    decisions.row(row) = head.decide((kernel.row(row) * svm.coefficients).cast<double>());
  }
}

Validation score(const Settings& settings, const Scores& decisions, const Design& design) {
  Confusion confusion(design.class_count);
  for (Eigen::Index row = 0; row < decisions.rows(); ++row) {
    int decoded = 0;
    decisions.row(row).maxCoeff(&decoded);
    confusion.add(design.labels[row], decoded);
  }

  return {.settings = settings,
          .calibration = calibrate(decisions, design.labels),
          .balanced_accuracy = confusion.balanced_accuracy()};
}

/// Scores `candidates`, which share smoothing and drift filter and rise in voxel count.
/// Selection and scales come from each fold's training part.
std::vector<Validation> validate(const std::vector<Settings>& candidates, const Features& features,
                                 const Design& design, const Folds& folds) {
  const Eigen::Index count = std::ssize(design.labels);
  const std::vector<Anova> sums = features.sums(folds.of_sample);

  std::vector<Scores> decisions(candidates.size(), Scores(count, design.class_count));
  parallel_for(folds.count, [&](std::size_t fold) {
    Anova training = sums[(fold + 1) % folds.count];
    for (int step = 2; step < folds.count; ++step) training += sums[(fold + step) % folds.count];
    const Indices ranked = training.best_features(candidates.back().voxels);
    if (ranked.empty()) throw Error("no voxel in the mask changes over time. Check mask and runs.");
    const Matrix columns = features.columns(ranked, training.standard_deviations()(ranked));
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Eigen::Index used = std::min<Eigen::Index>(candidates[i].voxels, columns.cols());
      decide_held_out(gram_matrix(columns.leftCols(used) * taper(used).matrix().asDiagonal()),
                      design, folds, static_cast<int>(fold), candidates[i].cost, decisions[i]);
    }
  });
  std::vector<Validation> results;
  results.reserve(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    results.push_back(score(candidates[i], decisions[i], design));
  }
  return results;
}

/// The best of a grid of results, whose last axis varies fastest. Each loss is first averaged with
/// its neighbours': a few runs rank settings noisily, and a lone winner is mostly luck.
Validation steadiest(const std::vector<Validation>& results,
                     const std::vector<std::size_t>& shape) {
  std::vector<double> losses(results.size());
  std::ranges::transform(results, losses.begin(),
                         [](const Validation& result) { return result.calibration.loss; });
  std::size_t stride = results.size();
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
  return results[std::ranges::min_element(losses) - losses.begin()];
}

/// Whether `a` beats `b` by two standard errors, with blocks as the independent units.
bool clearly_better(const Validation& a, const Validation& b, const Design& design) {
  const Indices blocks = design.distinct_blocks();
  Eigen::ArrayXd gains = Eigen::ArrayXd::Zero(blocks.back() + 1);
  for (Eigen::Index i = 0; i < std::ssize(blocks); ++i) {
    gains[blocks[i]] += b.calibration.shares[i] - a.calibration.shares[i];
  }
  return gains.sum() > 2 * std::sqrt((gains - gains.mean()).square().sum());
}

}  // namespace

Validation tune(const TrainingSet& set, const FixedSettings& fixed) {
  constexpr double kRunningMean = std::numeric_limits<double>::infinity();
  const auto widths = choices(fixed.fwhm_mm, {0.0, 4.0, 8.0});
  const auto drifts = choices(fixed.drift_s, {kRunningMean, 120.0, 60.0, 30.0});
  auto counts = choices(fixed.voxels, {100, 300, 1000, 3000});
  for (int& count : counts) count = std::min(count, static_cast<int>(set.space->mask.size()));
  counts.erase(std::ranges::unique(counts).begin(), counts.end());

  const Design design = set.design();
  const Folds folds = make_folds(design);
  Progress progress("Choosing settings", widths.size() * drifts.size());
  std::vector<std::vector<Validation>> by_drift(drifts.size());
  for (const double width : widths) {
    const std::vector<Matrix> smoothed = set.smoothed(width);
    parallel_for(drifts.size(), [&](std::size_t i) {
      std::vector<Settings> candidates;
      candidates.reserve(counts.size());
      for (const int count : counts) {
        candidates.push_back({width, drifts[i], count, fixed.cost.value_or(1)});
      }
      std::ranges::copy(validate(candidates, Features(set, smoothed, drifts[i]), design, folds),
                        std::back_inserter(by_drift[i]));
      progress.advance();
    });
  }
  // A short time constant erases any state that lasts or repeats, which training runs may never
  // show. So it has to earn its place.
  Validation best;
  for (const auto& results : by_drift) {
    const Validation shorter = steadiest(results, {widths.size(), counts.size()});
    if (&results == &by_drift.front() || clearly_better(shorter, best, design)) best = shorter;
  }

  std::vector<Settings> candidates;
  for (const double cost : choices(fixed.cost, {0.1, 0.3, 1.0, 3.0, 10.0, 30.0})) {
    candidates.emplace_back(best.settings).cost = cost;
  }
  const std::vector<Matrix> smoothed = set.smoothed(best.settings.fwhm_mm);
  best =
      steadiest(validate(candidates, Features(set, smoothed, best.settings.drift_s), design, folds),
                {candidates.size()});
  best.fold_unit = folds.unit;
  return best;
}

}  // namespace boldloop
