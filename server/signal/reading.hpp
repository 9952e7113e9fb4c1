#pragma once

#include <string>
#include <vector>

#include "signal/head_tracker.hpp"
#include "signal/source.hpp"

namespace boldloop {

/// What one source, or the check of the head, made of the session's reference.
struct Ruling {
  /// Absent for the check of the head.
  std::optional<Source> source;
  /// That check's known head.
  std::shared_ptr<const Image> head;
  Alignment alignment;
};

/// What the sources yield for a volume that passed the motion rule and the spike rule.
struct Sample {
  std::uint32_t number = 0;
  double time_s = 0;
  Displacement displacement;
  HeadMotion motion;
  /// Counts the baselines' restarts within the run.
  int stretch = 0;
  std::vector<SourceValue> sources;
};

/// What the signal chain makes of one volume.
struct Reading {
  /// The chain's verdict, which may be worse than the tracker's.
  Status status = Status::missing;
  std::optional<Refusal> refusal;
  Tracking tracking;
  /// Made where the head settles.
  std::vector<Ruling> rulings;
  bool is_high_motion = false;
  bool is_spike = false;
  /// It passed, and lies in rest; see BlockTimes::is_rest.
  bool is_rest = false;
  /// One for each of the tracking's frames that passed.
  std::vector<Sample> samples;
  /// One for each of the plan's signals. They are all absent unless this volume has values.
  std::vector<std::optional<double>> signals;
  /// Whether this volume has values, which are then those of the last sample.
  bool has_values = false;

  /// What a source yields for this volume; nothing unless it has values.
  [[nodiscard]] const SourceValue& value_of(std::size_t source) const {
    static const SourceValue none;
    return has_values ? samples.back().sources[source] : none;
  }
};

}  // namespace boldloop
