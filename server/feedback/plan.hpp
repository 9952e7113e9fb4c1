#pragma once

#include <string>
#include <vector>

#include "feedback/schedule.hpp"
#include "signal/block_baseline.hpp"
#include "signal/motion_rule.hpp"
#include "signal/signal_rule.hpp"

namespace boldloop {

struct Range {
  double low = 0;
  double high = 1;
};

// NOLINTNEXTLINE(bugprone-exception-escape): moving a rule throws nothing.
struct Signal {
  std::string name;
  SignalRule rule;
  Range declared_range;
  /// Where an adaptive range stands at the run's start.
  Range range;
};

/// A study file's [feedback], with its defaults. docs/studies.md explains each.
struct FeedbackSettings {
  bool intermittent = false;
  double delay_s = BlockTimes::kUsualDelayS;
  double baseline_s = 8;
  double memory_s = kRegionMemoryS;
  MotionRule motion_rule{.still_limit_mm = 0.5};
  double adapt_s = 0;
  double smoothing_s = 0;
  double spike_sd = 0;
};

/// The numbers are those of the API's Arm.Kind.
enum class Arm : std::uint8_t { real, yoked, control };

/// All that decides a run, besides its volumes and markers. By default it only follows the head.
struct Plan {
  /// If it is not set, nobody knows the run's blocks, and `schedule` only says when to send values.
  bool has_schedule = false;
  Schedule schedule{{{.name = "rest"}}, {}};
  std::uint32_t dummy_volumes = 0;
  FeedbackSettings settings{.motion_rule = {}};
  std::vector<Source> sources;
  std::vector<Signal> signals;
  /// Nobody reads the quality of a run that is trained on or evaluated.
  bool measures_quality = false;
  bool gives_feedback = false;
  Arm arm = Arm::real;
  /// At least one, if the arm is yoked.
  std::vector<double> yoked_values;

  /// What a baseline is told about a run with this TR.
  [[nodiscard]] RunTiming timing(double repetition_time_s) const {
    return {schedule.block_times(dummy_volumes * repetition_time_s, settings.delay_s),
            repetition_time_s, settings.baseline_s};
  }
};

/// The plan of a model that is served without a schedule. Its one signal is sent for every volume:
/// the probability of the class `target`, or with kNoLabel of the class that wins, or else a
/// regression's value within its range in training.
Plan plan_for_model(const std::shared_ptr<const Model>& model, int target = kNoLabel);

}  // namespace boldloop
