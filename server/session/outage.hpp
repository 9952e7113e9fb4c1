#pragma once

#include "base/clock.hpp"

namespace boldloop {

/// The time between a crash and the restart that recovered its sessions, and what lasts beyond it.
/// Without a crash it is empty, and long ago.
struct Outage {
  double length_s = 0;
  Clock::time_point end;

  /// Until when a backlog waits for the markers that displays kept meanwhile.
  [[nodiscard]] Clock::time_point displays_back() const {
    constexpr double kReconnectS = 2;
    return seconds_after(end, kReconnectS);
  }

  /// How late a run's first volume may be, since the run may have begun at any time in the outage.
  [[nodiscard]] double delay_of_new_run_s() const {
    constexpr double kLongestBurstS = 10;
    const double since_s = seconds_since(end);
    return length_s > 0 && since_s < kLongestBurstS ? length_s + since_s : 0;
  }

  /// Whether a watched folder's old files may still be on their way.
  [[nodiscard]] bool is_rereading(double repetition_time_s) const {
    constexpr double kRereadingS = 15;
    return seconds_since(end) < kRereadingS + 2 * repetition_time_s;
  }
};

}  // namespace boldloop
