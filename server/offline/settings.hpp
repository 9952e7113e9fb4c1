#pragma once

#include <optional>
#include <string>
#include <vector>

#include "signal/recipe.hpp"
#include "store/classifier_names.hpp"

namespace boldloop {

/// Settings that the user fixed. Cross-validation chooses the others.
struct FixedSettings {
  std::optional<double> fwhm_mm;
  std::optional<double> drift_s;
  std::optional<int> voxels;
  std::optional<double> cost;
  std::optional<double> shrinkage;
  std::optional<double> gamma;
  std::optional<int> members;
  std::optional<double> subspace;
  bool vote = false;
  std::optional<double> persistence_s;
  std::optional<double> keep;
  /// As `drift_s`, for the fit that serves runs with a schedule.
  std::optional<double> memory_s;
};

/// All that defines how one of a model's fits is trained.
struct Settings {
  /// Several are averaged.
  std::vector<const Classifier*> classifiers;
  double fwhm_mm = 0;
  Recipe recipe;
  int voxels = 0;
  Hyperparameters hyper;
  /// In continued training: the base model's share in the decisions.
  std::optional<double> keep;

  /// "lda+svm".
  [[nodiscard]] std::string classifier_name() const;
  /// Those that its classifiers read, by the names of their options.
  [[nodiscard]] std::vector<std::pair<std::string, double>> values() const;
  /// The options that fix all of it.
  [[nodiscard]] std::string as_options() const;
};

}  // namespace boldloop
