#include "offline/tuning.hpp"

#include <algorithm>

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
  const Calibration calibration = calibrate(decisions, design.labels);
  return {.settings = settings,
          .loss = calibration.loss,
          .balanced_accuracy = confusion.balanced_accuracy(),
          .sharpness = calibration.sharpness};
}

/// The best of `candidates`, which share smoothing and drift filter and rise in voxel count, so
/// that each kernel extends the last. Selection and scales come from each fold's training part.
Validation best_of(const std::vector<Settings>& candidates, const Features& features,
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
    Matrix gram = Matrix::Zero(count, count);
    Eigen::Index used = 0;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Eigen::Index wanted = std::min<Eigen::Index>(candidates[i].voxels, columns.cols());
      if (wanted > used) add_gram(columns.middleCols(used, wanted - used), gram);
      used = wanted;
      decide_held_out(gram / used, design, folds, static_cast<int>(fold), candidates[i].cost,
                      decisions[i]);
    }
  });
  std::vector<Validation> results;
  results.reserve(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    results.push_back(score(candidates[i], decisions[i], design));
  }
  return std::ranges::min(results, {}, &Validation::loss);
}

}  // namespace

Validation tune(const TrainingSet& set, const FixedSettings& fixed) {
  constexpr double kRunningMean = std::numeric_limits<double>::infinity();
  const auto widths = choices(fixed.fwhm_mm, {0.0, 4.0, 8.0});
  const auto drifts = choices(fixed.drift_s, {kRunningMean, 120.0, 60.0, 30.0});
  auto counts = choices(fixed.voxels, {30, 100, 300, 1000, 3000});
  for (int& count : counts) count = std::min(count, static_cast<int>(set.space->mask.size()));
  counts.erase(std::ranges::unique(counts).begin(), counts.end());

  const Design design = set.design();
  const Folds folds = make_folds(design);
  Progress progress("Choosing settings", widths.size() * drifts.size());
  Validation best;
  for (const double width : widths) {
    const std::vector<Matrix> smoothed = set.smoothed(width);
    std::vector<Validation> results(drifts.size());
    parallel_for(drifts.size(), [&](std::size_t i) {
      std::vector<Settings> candidates;
      candidates.reserve(counts.size());
      for (const int count : counts) {
        candidates.push_back({width, drifts[i], count, fixed.cost.value_or(1)});
      }
      results[i] = best_of(candidates, Features(set, smoothed, drifts[i]), design, folds);
      progress.advance();
    });
    results.insert(results.begin(), best);
    best = std::ranges::min(results, {}, &Validation::loss);
  }

  std::vector<Settings> candidates;
  for (const double cost : choices(fixed.cost, {0.1, 0.3, 1.0, 3.0, 10.0, 30.0})) {
    candidates.emplace_back(best.settings).cost = cost;
  }
  const std::vector<Matrix> smoothed = set.smoothed(best.settings.fwhm_mm);
  best = best_of(candidates, Features(set, smoothed, best.settings.drift_s), design, folds);
  best.fold_unit = folds.unit;
  return best;
}

}  // namespace boldloop
