#pragma once

#include "pipeline/feedback/connectivity.hpp"
#include "pipeline/feedback/probe.hpp"
#include "pipeline/feedback/rest_baseline.hpp"

namespace boldloop {

/// What a study measures in one volume.
struct Reading {
  /// With the decisions of the plan's first model.
  Measurement measurement;
  bool is_high_motion = false;
  bool is_spike = false;
  /// It taught the baseline.
  bool is_rest = false;
  /// One for each of the plan's signals, and for each source that is a region.
  std::vector<std::optional<double>> signals;
  std::vector<std::optional<double>> region_means;
  /// One for each source, if rulings were made at this volume.
  std::vector<Alignment> alignments;
};

/// Computes all of a run's signals. A volume is usable only if every arm's signal has a value, so
/// which volumes are usable says nothing about a participant's arm.
class SignalBank {
 public:
  /// `plan` must outlive it, and has a source for each probe.
  SignalBank(const RunPlan& plan, std::vector<Probe> probes, double repetition_time_s);

  /// It must see every result of one HeadTracker, in order.
  Reading read(const Tracking& tracking);
  /// Aligns again at the next volume that can be followed.
  void realign() { must_adopt_ = ruling_.has_value(); }

 private:
  /// What must be learned anew after a jump.
  struct Memory {
    std::vector<RestBaseline> baselines;
    std::vector<Decider> deciders;
  };

  void forget();
  Status measure(const Placement& placement, Reading& reading);
  std::optional<std::vector<Eigen::ArrayXd>> project(const Placement& placement);
  void compute_signals(const std::vector<Eigen::ArrayXd>& projections, double time_s,
                       Reading& reading);

  const RunPlan* plan_;
  std::vector<Probe> probes_;
  double repetition_time_s_;
  std::optional<Alignment> ruling_;
  bool must_adopt_ = false;
  Memory memory_;
  std::vector<Connectivity> correlations_;
};

}  // namespace boldloop
