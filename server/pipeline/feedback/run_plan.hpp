#pragma once

#include <memory>

#include "pipeline/feedback/schedule.hpp"
#include "pipeline/model.hpp"

/// All that decides a study's run, besides its volumes and markers. study.proto explains the
/// fields.
namespace boldloop {

/// A region is a model whose one map is its mean.
struct Source {
  std::string name;
  bool is_region = false;
  std::shared_ptr<const Model> model;
  /// It only refuses another person's head.
  bool is_head_check = false;
};

struct Range {
  double low = 0;
  double high = 1;
};

struct Signal {
  /// The numbers are those of the API's Signal.Kind.
  enum class Kind : std::uint8_t { probability, decision, percent_change, correlation };

  std::string name;
  Kind kind = Kind::probability;
  /// Places among the plan's sources.
  std::vector<int> sources;
  /// kNoLabel for a regression's value.
  int label = kNoLabel;
  double window_s = 0;
  bool absolute = false;
  Range declared_range;
  /// Where an adaptive range stands at the run's start.
  Range range;
};

struct FeedbackSettings {
  bool intermittent = false;
  double delay_s = 0;
  double baseline_s = 0;
  double memory_s = 0;
  double motion_limit_mm = 0;
  double adapt_s = 0;
  double smoothing_s = 0;
  double spike_sd = 0;
};

/// The numbers are those of the API's Arm.Kind.
enum class Arm : std::uint8_t { real, yoked, control };

struct RunPlan {
  Schedule schedule{{{.name = "rest"}}, {}};
  std::uint32_t dummy_volumes = 0;
  FeedbackSettings settings;
  std::vector<Source> sources;
  std::vector<Signal> signals;
  bool gives_feedback = false;
  Arm arm = Arm::real;
  /// At least one, if it gives feedback.
  std::vector<double> yoked_values;
};

}  // namespace boldloop
