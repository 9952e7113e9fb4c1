#include "models/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

namespace boldloop {
namespace {

constexpr int kDraws = 1999;

using Block = std::span<const Outcome>;

std::vector<Block> blocks_in(const Outcomes& outcomes) {
  std::vector<Block> blocks;
  for (auto first = outcomes.begin(); first != outcomes.end();) {
    const auto last = std::find_if(first, outcomes.end(), [&](const Outcome& next) {
      return next.run != first->run || next.block != first->block;
    });
    blocks.emplace_back(first, last);
    first = last;
  }
  return blocks;
}

void count(const Block& block, int truth, Confusion& confusion) {
  for (const Outcome& outcome : block) confusion.add(truth, outcome.decoded);
}

}  // namespace

Confusion confusion_of(const Outcomes& outcomes, int class_count) {
  Confusion confusion(class_count);
  for (const Outcome& outcome : outcomes) confusion.add(outcome.truth, outcome.decoded);
  return confusion;
}

std::array<double, 2> bootstrap_interval(const Outcomes& outcomes, int class_count) {
  std::vector<std::vector<Block>> of_class(class_count);
  for (const Block& block : blocks_in(outcomes)) of_class[block.front().truth].push_back(block);
  // One or two blocks show nothing of how blocks vary.
  if (std::ranges::any_of(of_class, [](const auto& blocks) { return blocks.size() < 3; }))
    return {0, 1};
  std::mt19937_64 random;  // NOLINT(cert-*): reports must repeat.
  std::vector<double> scores(kDraws);
  for (double& score : scores) {
    Confusion confusion(class_count);
    for (const auto& blocks : of_class) {
      for (const Block& own : blocks)
        count(blocks[random() % blocks.size()], own.front().truth, confusion);
    }
    score = confusion.balanced_accuracy();
  }
  std::ranges::sort(scores);
  return {scores[kDraws / 40], scores[kDraws - 1 - kDraws / 40]};
}

double permutation_p_value(const Outcomes& outcomes, int class_count) {
  const double observed = confusion_of(outcomes, class_count).balanced_accuracy();
  const std::vector<Block> blocks = blocks_in(outcomes);
  std::vector<Block> donors = blocks;
  std::mt19937_64 random;  // NOLINT(cert-*): reports must repeat.
  int as_good = 1;
  for (int draw = 0; draw < kDraws; ++draw) {
    for (auto first = donors.begin(); first != donors.end();) {
      const auto last = std::find_if(first, donors.end(), [&](const Block& next) {
        return next.front().run != first->front().run;
      });
      std::shuffle(first, last, random);
      first = last;
    }
    Confusion confusion(class_count);
    for (std::size_t i = 0; i < blocks.size(); ++i)
      count(blocks[i], donors[i].front().truth, confusion);
    if (confusion.balanced_accuracy() >= observed) ++as_good;
  }
  return as_good / (kDraws + 1.0);
}

Roc roc_of(const Outcomes& outcomes, int label) {
  std::vector<std::pair<double, bool>> ranked;
  for (const Outcome& outcome : outcomes) {
    const bool positive = outcome.truth == label;
    const double worst = positive ? -1 : 2;
    ranked.emplace_back(outcome.decoded == kNoLabel ? worst : outcome.probabilities[label],
                        positive);
  }
  std::ranges::sort(ranked, std::greater());
  const auto positives = static_cast<double>(std::ranges::count(outcomes, label, &Outcome::truth));
  const std::array totals{static_cast<double>(outcomes.size()) - positives, positives};
  Roc roc{.points = {{0, 0}}};
  std::array<double, 2> rates{};
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    const int side = ranked[i].second ? 1 : 0;
    rates[side] += 1 / totals[side];
    if (i + 1 < ranked.size() && ranked[i + 1].first == ranked[i].first) continue;
    roc.area += (rates[0] - roc.points.back()[0]) * (rates[1] + roc.points.back()[1]) / 2;
    roc.points.push_back(rates);
  }
  return roc;
}

double mean_lag_volumes(const Outcomes& outcomes) {
  const std::vector<Block> blocks = blocks_in(outcomes);
  double total = 0;
  for (const Block& block : blocks) {
    total += static_cast<double>(std::ranges::find(block, block.front().truth, &Outcome::decoded) -
                                 block.begin());
  }
  return total / static_cast<double>(blocks.size());
}

RegressionScore regression_score(const Outcomes& outcomes) {
  Eigen::MatrixX2d pairs(outcomes.size(), 2);
  Eigen::Index count = 0;
  for (const Outcome& outcome : outcomes) {
    if (!std::isnan(outcome.value)) pairs.row(count++) << outcome.target, outcome.value;
  }
  if (count == 0) return {.rms_error = NAN};
  pairs.conservativeResize(count, 2);
  const Eigen::MatrixX2d centred = pairs.rowwise() - pairs.colwise().mean();
  return {.correlation = centred.col(0).normalized().dot(centred.col(1).normalized()),
          .rms_error = std::sqrt((pairs.col(0) - pairs.col(1)).array().square().mean())};
}

}  // namespace boldloop
