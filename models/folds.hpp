#pragma once

#include <random>
#include <string>

#include "models/matrix.hpp"

namespace boldloop {

/// Numbers the blocks of one run from 0: stretches of one label, which may span up to `longest_gap`
/// unlabelled volumes. Unlabelled volumes get -1.
Indices number_blocks(const Labels& labels, int longest_gap);

/// Deals the labels of a run's blocks out again at random. Time and block lengths stay as they are.
Labels shuffle_blocks(const Labels& labels, const Indices& blocks, std::mt19937_64& random);

/// The labelled samples of several runs, in order of time.
struct Design {
  int class_count = 0;
  Labels labels;
  Indices runs;
  /// As from number_blocks.
  Indices blocks;

  /// The block of each sample, numbered from 0 across all runs.
  [[nodiscard]] Indices distinct_blocks() const;
};

struct Folds {
  /// "runs", "blocks" or "half blocks".
  std::string unit;
  int count = 0;
  /// The fold that holds each sample out.
  Indices of_sample;

  [[nodiscard]] Indices held_out(int fold) const;
  [[nodiscard]] Indices training(int fold) const;
};

/// Up to five folds of the largest unit that leaves every class in every training set. Neighbouring
/// volumes share noise, so smaller units flatter a model. Each class needs two samples.
Folds make_folds(const Design& design);

}  // namespace boldloop
