#include "models/sbc.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "models/anova.hpp"
#include "models/classifiers.hpp"
#include "models/sparse_bayes.hpp"

namespace boldloop {
namespace {

/// Two classes' samples, with a row for each voxel.
struct Pair {
  Matrix voxels;
  Eigen::VectorXd targets;
  Eigen::VectorXd importance;

  Pair(const Problem& problem, const Indices& rows, int first_class)
      : voxels(problem.features(rows, Eigen::all).transpose()),
        targets(rows.size()),
        importance(problem.balance(rows)) {
    for (int i = 0; i < std::ssize(rows); ++i)
      targets[i] = problem.labels[rows[i]] == first_class ? 1 : 0;
  }
};

struct Member {
  Indices voxels;
  Eigen::VectorXd weights;
  double bias = 0;
};

/// Member i's draw depends on `first_seed` + i alone, so threads do not change it.
std::vector<Member> fit_members(const Problem& problem, const Pair& pair, int count,
                                double subspace, std::size_t first_seed = 0) {
  std::vector<Member> members(count);
  problem.for_each(count, [&](std::size_t i) {
    Indices all(pair.voxels.rows());
    std::iota(all.begin(), all.end(), 0);
    Indices drawn;
    std::ranges::sample(all, std::back_inserter(drawn),
                        std::max(std::lround(subspace * static_cast<double>(all.size())), 1L),
                        std::mt19937_64(first_seed + i));
    const SparseBayes fit =
        drawn.size() == all.size()
            ? SparseBayes(pair.voxels, pair.targets, pair.importance)
            : SparseBayes(pair.voxels(drawn, Eigen::all), pair.targets, pair.importance);
    members[i] = {pick(drawn, fit.active()), fit.weights(), fit.bias()};
  });
  return members;
}

std::vector<Member> fit_pair(const Problem& problem, std::pair<int, int> classes, int count,
                             double subspace, std::size_t first_seed = 0) {
  return fit_members(problem,
                     Pair(problem, problem.rows_of(classes.first, classes.second), classes.first),
                     count, subspace, first_seed);
}

/// The share of held-out weight that the first 1, 2 ... members get right together.
Eigen::ArrayXd prefix_accuracies(const std::vector<Member>& members, const Pair& held_out,
                                 bool vote) {
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(held_out.targets.size());
  Eigen::ArrayXd right(members.size());
  for (int i = 0; i < right.size(); ++i) {
    const Member& member = members[i];
    const Eigen::ArrayXd logits =
        (held_out.voxels(member.voxels, Eigen::all).transpose().cast<double>() * member.weights)
            .array() +
        member.bias;
    total += vote ? Eigen::ArrayXd(logits.sign()) : logits;
    right[i] = ((total > 0) == (held_out.targets.array() > 0))
                   .cast<double>()
                   .matrix()
                   .dot(held_out.importance);
  }
  return right;
}

Eigen::ArrayXd cross_validate(const Problem& problem, int members, double subspace, bool vote) {
  constexpr int kFolds = 10;
  Eigen::ArrayXd right = Eigen::ArrayXd::Zero(members);
  for (const auto& [a, b] : class_pairs(problem.class_count)) {
    const Indices rows = problem.rows_of(a, b);
    const Eigen::VectorXd weights = problem.balance(rows);
    std::map<int, int> fold_of_block;
    for (const int row : rows)
      fold_of_block.try_emplace(problem.blocks[row], fold_of_block.size() % kFolds);
    for (int fold = 0; fold < kFolds; ++fold) {
      Indices training;
      Indices testing;
      for (int i = 0; i < std::ssize(rows); ++i)
        (fold_of_block[problem.blocks[rows[i]]] == fold ? testing : training).push_back(i);
      if (testing.empty() || training.empty()) continue;
      Pair held_out(problem, pick(rows, testing), a);
      held_out.importance = weights(testing);
      right += prefix_accuracies(
          fit_members(problem, Pair(problem, pick(rows, training), a), members, subspace), held_out,
          vote);
    }
  }
  return right;
}

double least_subspace(const Problem& problem, std::span<const int> sizes) {
  constexpr int kFewestRelevant = 50;
  constexpr double kSure = 0.999;
  const auto total = static_cast<int>(problem.features.cols());
  Anova anova(problem.class_count, total);
  for (const int row : problem.labelled())
    anova.add(problem.features.row(row), problem.labels[row]);
  const int relevant = std::min(std::max(anova.significant_features(0.05), kFewestRelevant), total);
  int drawn = 1;
  for (const int members : sizes) {
    while (drawn < total && (coverage(total, relevant, drawn, members) < kSure ||
                             usability(total, relevant, drawn, members) < kSure))
      ++drawn;
  }
  return static_cast<double>(drawn) / total;
}

}  // namespace

double usability(int total, int relevant, int drawn, int members) {
  double misses = 1;
  for (int i = 0; i < relevant && misses > 0; ++i)
    misses *= std::max(1 - static_cast<double>(drawn) / (total - i), 0.0);
  return std::pow(1 - misses, members);
}

double coverage(int total, int relevant, int drawn, int members) {
  return std::pow(1 - std::pow(1 - static_cast<double>(drawn) / total, members), relevant);
}

void choose_ensemble(const Problem& problem, Hyperparameters& hyper) {
  if (hyper.members > 0 && hyper.subspace > 0) return;
  const Indices sizes = hyper.members > 0 ? Indices{hyper.members} : Indices{55, 70, 85, 100};
  std::vector<double> shares{hyper.subspace};
  if (hyper.subspace == 0) {
    const double least = least_subspace(problem, sizes);
    shares = {least, least * 4 / 3, least * 5 / 3, least * 2};
  }
  double best = -1;
  for (double share : shares) {
    share = std::min(std::ceil(share * 1e4 - 1e-6) / 1e4, 1.0);  // So that it can be typed again.
    const Eigen::ArrayXd right = cross_validate(problem, sizes.back(), share, hyper.vote);
    for (const int members : sizes) {
      if (right[members - 1] <= best) continue;
      best = right[members - 1];
      hyper.members = members;
      hyper.subspace = share;
    }
  }
}

Fit fit_rs_sbc(const Problem& problem, const Hyperparameters& hyper) {
  const auto pairs = class_pairs(problem.class_count);
  // Voting keeps a map for each member. Averaged logits add up to one for each pair.
  const int kept = hyper.vote ? hyper.members : 1;
  const double share = static_cast<double>(kept) / hyper.members;
  const Eigen::Index maps = std::ssize(pairs) * kept;
  Fit fit{.maps = Maps(maps, problem.features.cols()),
          .head = {.biases = Eigen::VectorXd::Zero(maps), .paired_classes = problem.class_count}};
  if (hyper.vote) {
    fit.head.activation = Head::Activation::sign;
    fit.head.mixing = Scores::Zero(std::ssize(pairs), maps);
    fit.head.mixing_biases = Eigen::VectorXd::Zero(std::ssize(pairs));
  }
  std::vector<Eigen::Triplet<float>> entries;
  for (int pair = 0; pair < std::ssize(pairs); ++pair) {
    int number = 0;
    for (const Member& member : fit_pair(problem, pairs[pair], hyper.members, hyper.subspace)) {
      const int map = pair * kept + number++ % kept;
      for (int i = 0; i < member.weights.size(); ++i)
        entries.emplace_back(map, member.voxels[i], share * member.weights[i]);
      fit.head.biases[map] += share * member.bias;
      if (hyper.vote) fit.head.mixing(pair, map) = 0.5 / kept;
    }
  }
  fit.maps.setFromTriplets(entries.begin(), entries.end());
  return fit;
}

Fit fit_sbc(const Problem& problem, const Hyperparameters& /*hyper*/) {
  return fit_rs_sbc(problem, {.members = 1, .subspace = 1});
}

Fit fit_sbc_lin(const Problem& problem, const Hyperparameters& /*hyper*/) {
  const auto pairs = class_pairs(problem.class_count);
  Matrix maps(pairs.size(), problem.features.cols());
  Eigen::VectorXd biases(pairs.size());
  problem.for_each(pairs.size(), [&](std::size_t i) {
    const Indices rows = problem.rows_of(pairs[i].first, pairs[i].second);
    const Pair pair(problem, rows, pairs[i].first);
    const SparseBayes fit(gram_matrix(pair.voxels.transpose()), pair.targets, pair.importance);
    const auto map = static_cast<Eigen::Index>(i);
    maps.row(map) = fit.weights().cast<float>().transpose() *
                    problem.features(pick(rows, fit.active()), Eigen::all);
    biases[map] = fit.bias();
  });
  return {.maps = maps.sparseView(),
          .head = {.biases = biases, .paired_classes = problem.class_count}};
}

Matrix predictive_map(const Problem& problem, const Hyperparameters& hyper, int repeats) {
  const auto pairs = class_pairs(problem.class_count);
  Eigen::ArrayXXf sums = Eigen::ArrayXXf::Zero(std::ssize(pairs), problem.features.cols());
  Eigen::ArrayXXf selections = sums;
  for (int pair = 0; pair < std::ssize(pairs); ++pair) {
    for (int repeat = 0; repeat < repeats; ++repeat) {
      Eigen::ArrayXf mean = Eigen::ArrayXf::Zero(sums.cols());
      for (const Member& member : fit_pair(problem, pairs[pair], hyper.members, hyper.subspace,
                                           std::size_t{1} * repeat * hyper.members)) {
        mean(member.voxels) += (member.weights.array() / hyper.members).cast<float>();
      }
      sums.row(pair) += mean;
      selections.row(pair) += (mean != 0).cast<float>();
    }
  }
  return (2 * selections >= repeats).select(sums / repeats, 0);
}

}  // namespace boldloop
