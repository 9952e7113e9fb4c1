#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "imaging/acquisition.hpp"
#include "imaging/stored_volume.hpp"

namespace boldloop {

/// What is known about a run before its first volume.
struct RunInfo {
  static constexpr double kShortestTrS = 0.05;
  static constexpr double kLongestTrS = 30;
  static constexpr std::uint32_t kMaxVolumes = 100000;

  Grid grid;
  Acquisition acquisition;
  /// An opaque token that differs between scanner studies; empty if unknown.
  std::string study;
  /// Of a live export: its files give no length, so that only silence tells its end.
  bool is_open_ended = false;

  static bool is_plausible_tr(double seconds) {
    return seconds >= kShortestTrS && seconds <= kLongestTrS;
  }
};

struct NumberedVolume {
  /// The scanner's number, from 0.
  std::uint32_t number = 0;
  StoredVolume stored;
};

/// One run's complete volumes in rising order. A number that is skipped never came.
class VolumeSource {
 public:
  virtual ~VolumeSource() = default;

  /// Nothing after the last volume.
  virtual std::optional<NumberedVolume> next() = 0;
};

}  // namespace boldloop
