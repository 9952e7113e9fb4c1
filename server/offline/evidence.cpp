#include "offline/evidence.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "offline/continuation.hpp"

namespace boldloop {
namespace {

std::size_t least_loss(const std::vector<Score>& scores) {
  const auto loss = [](const Score& score) { return score.calibration.loss; };
  return std::ranges::min_element(scores, {}, loss) - scores.begin();
}

}  // namespace

std::vector<Score> score_all(const Validator& validator, const std::vector<HeldOut>& results) {
  std::vector<Score> scores(results.size());
  parallel_for(results.size(), [&](std::size_t i) { scores[i] = validator.score(results[i]); });
  return scores;
}

HeldOut combined(const std::vector<HeldOut>& parts, const std::vector<double>& gains) {
  HeldOut sum = parts.front();
  for (std::size_t fold = 0; fold < sum.decisions.size(); ++fold) {
    sum.decisions[fold] *= gains.front();
    for (std::size_t i = 1; i < parts.size(); ++i)
      sum.decisions[fold] += gains[i] * parts[i].decisions[fold];
  }
  return sum;
}

HeldOut choose_share(const TrainingSet& set, const Validator& validator, const HeldOut& evidence,
                     const FixedSettings& fixed, Tuning& tuning) {
  const Fit base = linear_part(set.base_decoder(), *set.space);
  const std::vector<Matrix> raw = set.smoothed(0);
  Scores decisions = Features(set, raw, tuning.settings.recipe).projections(base.maps);
  decisions.rowwise() += base.head.biases.transpose();
  // The base has seen none of these runs, so they calibrate it as they do the new part.
  const HeldOut earlier = validator.unseen(decisions);
  const Score alone = validator.score(earlier);
  const double sharpness = alone.calibration.sharpness;

  // Never all or nothing: folds of one session cannot show what holds on another day.
  const auto shares = fixed.keep ? std::vector{*fixed.keep} : std::vector{0.3, 0.4, 0.5, 0.65, 0.8};
  std::vector<HeldOut> mixtures;
  mixtures.reserve(shares.size());
  for (const double share : shares)
    mixtures.push_back(combined({evidence, earlier}, {1 - share, share * sharpness}));
  const std::size_t best = least_loss(score_all(validator, mixtures));
  tuning.scale_gains(1 - shares[best]);
  tuning.settings.keep = shares[best];
  tuning.base_gain = shares[best] * sharpness;
  tuning.base_accuracy = alone.accuracy;
  return mixtures[best];
}

std::vector<double> persistences_to_try(const FixedSettings& fixed, bool automatic) {
  if (fixed.persistence_s || !automatic) return {fixed.persistence_s.value_or(0)};
  return {0, 2, 4, 8, 16, 32};
}

HeldOut choose_filter(const Validator& validator, const HeldOut& evidence,
                      const std::vector<double>& persistences_s, Tuning& tuning) {
  // Neighbouring volumes share noise, so the filter may do best with weakened evidence.
  const std::vector trusts{1.0, 0.7, 0.5, 0.35};
  std::vector<HeldOut> results;
  for (const double persistence_s : persistences_s) {
    for (const double trust : trusts) {
      HeldOut& result = results.emplace_back(combined({evidence}, {persistence_s > 0 ? trust : 1}));
      std::ranges::fill(result.persistences_s, persistence_s);
    }
  }
  const std::vector<Score> scores = score_all(validator, results);
  const std::size_t best = least_loss(scores);
  tuning.score = scores[best];
  tuning.settings.hyper.persistence_s = persistences_s[best / trusts.size()];
  tuning.scale_gains(trusts[best % trusts.size()]);
  return std::move(results[best]);
}

}  // namespace boldloop
