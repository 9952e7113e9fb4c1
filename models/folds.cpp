#include "models/folds.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace boldloop {
namespace {

constexpr int kMaxFolds = 5;

/// Renumbers the folds without gaps.
Folds compacted(std::string unit, Indices of_sample) {
  std::map<int, int> numbers;
  for (int& fold : of_sample) fold = numbers.try_emplace(fold, numbers.size()).first->second;
  return {std::move(unit), static_cast<int>(numbers.size()), std::move(of_sample)};
}

bool trains_every_class(const Folds& folds, const Design& design) {
  std::vector<std::set<int>> folds_of_class(design.class_count);
  for (std::size_t i = 0; i < design.labels.size(); ++i) {
    folds_of_class[design.labels[i]].insert(folds.of_sample[i]);
  }
  return std::ranges::all_of(folds_of_class, [](const auto& seen) { return seen.size() > 1; });
}

Folds by_runs(const Design& design) {
  Indices folds = compacted("", design.runs).of_sample;
  for (int& fold : folds) fold %= kMaxFolds;
  return compacted("runs", folds);
}

/// Each class's blocks go to the folds in turn.
Folds by_blocks(const Design& design) {
  Indices folds;
  Indices blocks_seen(design.class_count);
  const Indices blocks = design.distinct_blocks();
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (i == 0 || blocks[i] != blocks[i - 1]) ++blocks_seen[design.labels[i]];
    folds.push_back(blocks_seen[design.labels[i]] % kMaxFolds);
  }
  return compacted("blocks", folds);
}

/// The earlier half of each class against the later.
Folds by_halves(const Design& design) {
  Indices sizes(design.class_count);
  for (const int label : design.labels) ++sizes[label];
  Indices seen(design.class_count);
  Indices folds;
  for (const int label : design.labels) folds.push_back(2 * seen[label]++ / sizes[label]);
  return compacted("half blocks", folds);
}

Indices samples_where(const Indices& of_sample, int fold, bool inside) {
  Indices samples;
  for (int i = 0; i < std::ssize(of_sample); ++i) {
    if ((of_sample[i] == fold) == inside) samples.push_back(i);
  }
  return samples;
}

}  // namespace

Indices number_blocks(const Labels& labels, int longest_gap) {
  Indices blocks(labels.size(), -1);
  int block = -1;
  int last = -1;
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] == kNoLabel) continue;
    if (last < 0 || labels[last] != labels[i] || i - last - 1 > longest_gap) ++block;
    blocks[i] = block;
    last = i;
  }
  return blocks;
}

Labels shuffle_blocks(const Labels& labels, const Indices& blocks, std::mt19937_64& random) {
  Labels of_block;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (blocks[i] == std::ssize(of_block)) of_block.push_back(labels[i]);
  }
  std::ranges::shuffle(of_block, random);
  Labels shuffled;
  for (const int block : blocks) shuffled.push_back(block < 0 ? kNoLabel : of_block[block]);
  return shuffled;
}

Indices Design::distinct_blocks() const {
  Indices numbers(labels.size());
  for (std::size_t i = 1; i < labels.size(); ++i) {
    numbers[i] = numbers[i - 1] + (runs[i] != runs[i - 1] || blocks[i] != blocks[i - 1] ? 1 : 0);
  }
  return numbers;
}

Indices Folds::held_out(int fold) const { return samples_where(of_sample, fold, true); }

Indices Folds::training(int fold) const { return samples_where(of_sample, fold, false); }

Folds make_folds(const Design& design) {
  for (const auto split : {by_runs, by_blocks}) {
    Folds folds = split(design);
    if (trains_every_class(folds, design)) return folds;
  }
  return by_halves(design);
}

}  // namespace boldloop
