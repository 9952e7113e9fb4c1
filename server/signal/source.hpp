#pragma once

#include <memory>
#include <string>
#include <variant>

#include "signal/model.hpp"

namespace boldloop {

/// A trained model, which yields a decision.
struct DecoderSource {
  std::shared_ptr<const Model> model;
  /// Whether the run's blocks are known, which chooses among the model's fits.
  bool has_schedule = false;

  [[nodiscard]] const Decoder& decoder() const { return model->decoder_for(has_schedule); }
};

/// The mask of a space, which yields its mean intensity and that mean's change in percent.
struct RegionSource {
  std::shared_ptr<const ModelSpace> space;
  Recipe recipe;
};

/// The mask of a space, which yields each voxel's intensity. Training reads runs through it, and
/// tries its recipes on the result.
struct PatternSource {
  std::shared_ptr<const ModelSpace> space;
};

/// Something that is read in every volume, wherever the head lies.
struct Source {
  /// Empty for the only source of a plan that no study made.
  std::string name;
  std::variant<DecoderSource, RegionSource, PatternSource> kind;

  [[nodiscard]] std::shared_ptr<const ModelSpace> space() const;
};

/// What a decoder makes of one volume.
struct Decision {
  /// These three are for classes.
  int label = kNoLabel;
  Eigen::VectorXd decisions;
  Eigen::VectorXd probabilities;
  /// In regression, in place of those.
  std::optional<double> value;
  /// The same on the scale of feedback, which signals read. A regression has one decision.
  Eigen::VectorXd graded_decisions;
  Eigen::VectorXd graded_probabilities;
};

/// What a source yields for one volume. All that needs a baseline is absent until there is one.
struct SourceValue {
  std::optional<Decision> decision;
  std::optional<double> mean_intensity;
  std::optional<double> percent_change;
  Eigen::ArrayXf pattern;
};

}  // namespace boldloop
