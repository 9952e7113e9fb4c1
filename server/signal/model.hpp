#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/head.hpp"
#include "signal/model_space.hpp"
#include "signal/recipe.hpp"

namespace boldloop {

/// One fit of a model: its weights, the recipe that they were fitted under, and their calibration.
struct Decoder {
  Recipe recipe;
  double smoothing_fwhm_mm = 0;
  /// Distinct positions in the mask, and what each voxel was divided by in training.
  Indices selected;
  Eigen::ArrayXf voxel_scales;
  /// A column for each selected voxel; neither smoothed nor scaled.
  Maps maps;
  /// The RMS of each map's drift-free projection in training.
  Eigen::ArrayXd map_spreads;
  Head head;
  /// Of the forward filter after the head; 0 for none.
  double persistence_s = 0;
  /// See calibration.hpp.
  double sharpness = 1;
  /// If set, signals take this in place of the sharpness, so that feedback is graded and does not
  /// sit at its ceiling. See graded_sharpness in calibration.hpp.
  std::optional<double> feedback_gain;

  /// The maps as they act on unsmoothed intensities: a column for each voxel of the mask.
  [[nodiscard]] Maps effective_maps(const ModelSpace& space) const;
  /// Whether each map stands for a class, a pair of classes or the target.
  [[nodiscard]] bool has_named_maps() const { return head.mixing.size() == 0; }
};

/// Everything that decoding needs, for runs with a schedule and without.
struct Model {
  static constexpr int kMaxClasses = 32;

  std::shared_ptr<const ModelSpace> space;
  /// Empty in regression.
  std::vector<std::string> classes;
  /// In regression: what is predicted, and its range in training.
  std::string target;
  std::array<double, 2> target_range{};
  /// For runs whose blocks are not known. It also serves a study if there is no other.
  Decoder unscheduled;
  /// Absent if the training runs had too little rest, or the model is of version 0.3.0 or older.
  std::optional<Decoder> scheduled;

  [[nodiscard]] const Decoder& decoder_for(bool has_schedule) const {
    return has_schedule && scheduled ? *scheduled : unscheduled;
  }
  /// The same model in a like space.
  [[nodiscard]] Model in(ModelSpace other) const {
    Model moved = *this;
    moved.space = std::make_shared<ModelSpace>(std::move(other));
    return moved;
  }
};

}  // namespace boldloop
