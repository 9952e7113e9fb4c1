#pragma once

#include "models/calibration.hpp"
#include "models/classifiers.hpp"
#include "offline/training_set.hpp"

namespace boldloop {

/// One classifier at one setting.
struct Trial {
  const Classifier* classifier = nullptr;
  int voxels = 0;
  Hyperparameters hyper;
  /// As a part of an average; see Fit::by_class.
  bool by_class = false;
  /// As in Problem, for the fits that are scored on held-out data.
  bool is_rough = false;

  [[nodiscard]] Fit fit(const Problem& problem) const;
  /// What each of the best `count` standardised voxels is multiplied by.
  [[nodiscard]] Eigen::ArrayXf voxel_weights(Eigen::Index count) const;
};

/// For each fold, the decisions for all rows by the model that did not see its labels.
struct HeldOut {
  std::vector<Scores> decisions;
  /// For each fold, as in Fit.
  std::vector<double> persistences_s;
};

struct Score {
  /// Its loss decides, being far less noisy than accuracy. In regression it is the squared error.
  Calibration calibration;
  /// Balanced accuracy, or in regression the correlation.
  double accuracy = 0;
};

/// Cross-validates inside a training set. Selection and scales come from each fold's training part.
class Validator {
 public:
  explicit Validator(const TrainingSet& set);

  [[nodiscard]] const std::string& fold_unit() const { return folds_.unit; }
  [[nodiscard]] std::vector<HeldOut> run(const Features& features,
                                         const std::vector<Trial>& trials) const;
  /// For decisions on every row, by something that saw none of their labels.
  [[nodiscard]] HeldOut unseen(const Scores& decisions) const {
    return {std::vector(folds_.count, decisions), std::vector<double>(folds_.count)};
  }
  [[nodiscard]] Score score(const HeldOut& held_out) const;
  /// See graded_sharpness. `score` must be that of `held_out`. Nothing in regression.
  [[nodiscard]] std::optional<double> feedback_gain(const HeldOut& held_out,
                                                    const Score& score) const;
  /// Whether `a` beats `b` by two standard errors, with blocks as the independent units.
  [[nodiscard]] bool is_clearly_better(const Score& a, const Score& b) const;

 private:
  /// A row for each sample, from the fold that held it out, after that fold's forward filter.
  [[nodiscard]] Scores decisions_of(const HeldOut& held_out) const;

  Design design_;
  Folds folds_;
  Problem outline_;
  Indices row_of_sample_;
};

}  // namespace boldloop
