#include "offline/validator.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "models/chain.hpp"
#include "models/metrics.hpp"

namespace boldloop {

Fit Trial::fit(const Problem& problem) const {
  const Fit result = classifier->fit(problem, hyper);
  return by_class ? result.by_class() : result;
}

Eigen::ArrayXf Trial::voxel_weights(Eigen::Index count) const {
  if (!classifier->sparse) return taper(count);
  return Eigen::ArrayXf::Constant(count, 1 / std::sqrt(static_cast<float>(count)));
}

Validator::Validator(const TrainingSet& set)
    : design_(set.design()),
      folds_(make_folds(design_)),
      outline_(set.outline()),
      row_of_sample_(outline_.labelled()) {}

std::vector<HeldOut> Validator::run(const Features& features,
                                    const std::vector<Trial>& trials) const {
  const std::vector<Anova> sums = features.sums(folds_.of_sample);
  std::vector results(
      trials.size(), HeldOut{std::vector<Scores>(folds_.count), std::vector<double>(folds_.count)});
  parallel_for(folds_.count, [&](std::size_t fold) {
    Anova training = sums[(fold + 1) % folds_.count];
    for (int step = 2; step < folds_.count; ++step) training += sums[(fold + step) % folds_.count];
    const Indices ranked =
        training.best_features(std::ranges::max(trials, {}, &Trial::voxels).voxels);
    if (ranked.empty()) throw Error("no voxel in the mask changes over time. Check mask and runs.");
    const Matrix columns = features.columns(ranked, training.standard_deviations()(ranked));
    parallel_for(trials.size(), [&](std::size_t i) {
      Problem problem = outline_;
      problem.is_rough = trials[i].is_rough;
      for (const int sample : folds_.held_out(static_cast<int>(fold)))
        problem.labels[row_of_sample_[sample]] = kNoLabel;
      const Eigen::Index used = std::min<Eigen::Index>(trials[i].voxels, columns.cols());
      problem.features =
          columns.leftCols(used) * trials[i].voxel_weights(used).matrix().asDiagonal();
      const Fit fit = trials[i].fit(problem);
      results[i].decisions[fold] = fit.decisions(problem.features);
      results[i].persistences_s[fold] = fit.persistence_s;
    });
  });
  return results;
}

Scores Validator::decisions_of(const HeldOut& held_out) const {
  Scores decisions(design_.labels.size(), held_out.decisions.front().cols());
  for (int fold = 0; fold < folds_.count; ++fold) {
    const Indices samples = folds_.held_out(fold);
    const double persistence_s = held_out.persistences_s[fold];
    const Scores& raw = held_out.decisions[fold];
    const Scores filtered =
        persistence_s > 0 ? Chain(outline_.steps_s, persistence_s).marginals(raw, true) : raw;
    decisions(samples, Eigen::all) = filtered(pick(row_of_sample_, samples), Eigen::all);
  }
  return decisions;
}

std::optional<double> Validator::feedback_gain(const HeldOut& held_out, const Score& score) const {
  if (!outline_.targets.empty()) return std::nullopt;
  return graded_sharpness(decisions_of(held_out), design_.labels, score.calibration.sharpness);
}

Score Validator::score(const HeldOut& held_out) const {
  const Scores decisions = decisions_of(held_out);
  Outcomes outcomes(design_.labels.size());
  Eigen::VectorXd errors(decisions.rows());
  for (int i = 0; i < decisions.rows(); ++i) {
    outcomes[i].truth = design_.labels[i];
    outcomes[i].value = decisions.row(i).maxCoeff(&outcomes[i].decoded);
    if (!outline_.targets.empty()) outcomes[i].target = outline_.targets[row_of_sample_[i]];
    errors[i] = std::pow(outcomes[i].value - outcomes[i].target, 2);
  }
  if (!outline_.targets.empty())
    return {{1, errors.sum(), errors}, regression_score(outcomes).correlation};
  return {calibrate(decisions, design_.labels),
          confusion_of(outcomes, design_.class_count).balanced_accuracy()};
}

bool Validator::is_clearly_better(const Score& a, const Score& b) const {
  const Indices blocks = design_.distinct_blocks();
  Eigen::ArrayXd gains = Eigen::ArrayXd::Zero(blocks.back() + 1);
  for (Eigen::Index i = 0; i < std::ssize(blocks); ++i)
    gains[blocks[i]] += b.calibration.shares[i] - a.calibration.shares[i];
  return gains.sum() > 2 * std::sqrt((gains - gains.mean()).square().sum());
}

}  // namespace boldloop
