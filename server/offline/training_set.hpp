#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/anova.hpp"
#include "models/folds.hpp"
#include "models/problem.hpp"
#include "offline/sampled_run.hpp"
#include "signal/block_baseline.hpp"

namespace boldloop {

/// The blocks of a run's labels. Trials of one class less than a haemodynamic response apart are
/// one block.
Indices blocks_of(const Labels& labels, double repetition_time_s);

/// Labelled runs in one space. It refers to the sampled runs, which must outlive it. Its rows are
/// the volumes that get a value, and its samples are the labelled rows.
struct TrainingSet {
  struct Run {
    const SampledRun* sampled = nullptr;
    /// Those of the sampled run that a baseline learns from.
    std::vector<SampledRun::Row> rows;
    /// For each volume number.
    Labels labels;
    /// For each volume number, in regression.
    std::vector<double> targets;
    /// Only its TR is set unless the run has a schedule.
    RunTiming timing;
    /// That of a study. Absent if the run has no schedule.
    std::optional<MotionRule> motion_rule;
  };

  std::shared_ptr<const ModelSpace> space;
  std::vector<std::string> classes;
  std::vector<Run> runs;
  /// The model that training continues from, if any.
  std::shared_ptr<const Model> base;
  /// Its rows have their baseline removed already.
  bool drift_free = false;
  /// It trains the fit for runs with a schedule.
  bool is_scheduled = false;

  /// The same runs as a study would decode them: under its motion rule, and once the baseline has
  /// seen enough rest.
  [[nodiscard]] TrainingSet in_study() const;
  /// Whether this set, made by `in_study`, has kept enough of the `whole` to be trained on.
  [[nodiscard]] bool has_enough_of(const TrainingSet& whole) const;
  /// The fit of the base model that this set continues.
  [[nodiscard]] const Decoder& base_decoder() const { return base->decoder_for(is_scheduled); }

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
  Features(const TrainingSet& set, const std::vector<Matrix>& smoothed, const Recipe& recipe)
      : set_(&set), smoothed_(&smoothed), recipe_(recipe) {}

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
  Recipe recipe_;
};

}  // namespace boldloop
