#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/anova.hpp"
#include "models/folds.hpp"
#include "models/problem.hpp"
#include "offline/sampled_run.hpp"

namespace boldloop {

/// The blocks of a run's labels. Trials of one class less than a haemodynamic response apart are
/// one block.
Indices blocks_of(const Labels& labels, double repetition_time_s);

/// Labelled runs in one space. It refers to the sampled runs, which must outlive it. Its rows are
/// the volumes that get a value, and its samples are the labelled rows.
struct TrainingSet {
  struct Run {
    const SampledRun* sampled = nullptr;
    /// For each volume number.
    Labels labels;
    double repetition_time_s = 0;
    /// For each volume number, in regression.
    std::vector<double> targets;
  };

  std::shared_ptr<const ModelSpace> space;
  std::vector<std::string> classes;
  std::vector<Run> runs;
  /// The model that training continues from, if any.
  std::shared_ptr<const Model> base;
  /// Its rows have their baseline removed already.
  bool drift_free = false;

  [[nodiscard]] Labels sample_labels() const;

  /// Of the samples. Throws if a class has too few.
  [[nodiscard]] Design design() const;
  /// All about the rows but their features.
  [[nodiscard]] Problem outline() const;
  /// Each run's values, smoothed inside the mask.
  [[nodiscard]] std::vector<Matrix> smoothed(double fwhm_mm) const;
};

/// A training set's rows after smoothing and drift removal. They are computed on demand, since most
/// voxels are needed only for their sums.
class Features {
 public:
  Features(const TrainingSet& set, const std::vector<Matrix>& smoothed, double drift_s)
      : set_(&set), smoothed_(&smoothed), drift_s_(drift_s) {}

  /// The sums over each group's samples, where `group_of_sample` counts from 0.
  [[nodiscard]] std::vector<Anova> sums(const Indices& group_of_sample) const;
  /// A row for each of `count` such groups.
  [[nodiscard]] Matrix means(const Indices& group_of_sample, Eigen::Index count) const;
  /// A row for each row, a column for each map. The maps have a column for each voxel of the mask.
  [[nodiscard]] Scores projections(const Maps& maps) const;
  /// The chosen voxels of every row, each divided by its entry in `scales`.
  [[nodiscard]] Matrix columns(const Indices& voxels, const Eigen::ArrayXf& scales) const;

 private:
  template <typename Voxels, typename Visit>
  void for_each_row(const Voxels& voxels, Visit visit) const;

  const TrainingSet* set_;
  const std::vector<Matrix>* smoothed_;
  double drift_s_;
};

}  // namespace boldloop
