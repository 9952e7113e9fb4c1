#pragma once

#include <memory>
#include <vector>

#include "signal/aligner.hpp"
#include "signal/baseline.hpp"
#include "signal/reading.hpp"
#include "signal/signal_rule.hpp"
#include "signal/source_reader.hpp"
#include "signal/spike_check.hpp"

namespace boldloop {

/// Takes the tracked volumes of one run through the stages: project, reject spikes, remove the
/// baseline, and compute the signals. A volume passes for all sources or for none.
class SignalChain {
 public:
  /// Does the work that can be done before the scan. `spike_sd` is as in SpikeCheck.
  SignalChain(const std::vector<Source>& sources, std::vector<SignalRule> signals, double spike_sd);
  /// Its baselines refer to it.
  SignalChain(const SignalChain&) = delete;
  SignalChain& operator=(const SignalChain&) = delete;

  /// Before the first volume, and after each marker. Blocks that have begun must keep their places.
  void set_timing(RunTiming timing) { timing_ = std::move(timing); }
  /// It must see every result of one HeadTracker, in order. If the head has settled, `aligner`
  /// must have its reference.
  Reading read(Tracking tracking, Aligner& aligner);
  [[nodiscard]] bool is_refused() const { return refusal_.has_value(); }

 private:
  struct Channel {
    Source source;
    std::unique_ptr<SourceReader> reader;
    SpikeCheck spikes;
    std::optional<Baseline<double>> baseline;
    Alignment alignment;
  };

  std::vector<Ruling> align(const Frame& frame, Aligner& aligner);
  void restart();
  /// Nothing for a spike.
  std::optional<std::vector<Eigen::ArrayXd>> project(const Frame& frame);
  /// Unless its values are wanted, the frame only teaches the baselines.
  Sample denoise(const Frame& frame, const std::vector<Eigen::ArrayXd>& projections,
                 bool is_wanted);
  std::vector<std::optional<double>> compute_signals(const Sample& sample);

  std::vector<Channel> channels_;
  std::vector<SignalRule> signals_;
  RunTiming timing_;

  std::optional<Refusal> refusal_;
  bool has_doubted_head_ = false;
  int stretch_ = 0;
  /// The time of the last frame whose values were wanted.
  std::optional<double> last_due_s_;
  /// The stretch of the last sample that reached the signals.
  int signals_stretch_ = -1;
  double withheld_until_s_ = 0;
};

}  // namespace boldloop
