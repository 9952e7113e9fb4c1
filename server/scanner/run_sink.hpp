#pragma once

#include <algorithm>
#include <cmath>

#include "scanner/volume_source.hpp"

namespace boldloop {

/// How much older than its start a run's first files may be: by their export, and by the wait to
/// take over.
inline std::int64_t export_lead_ns(double repetition_time_s) {
  return std::llround(1e9 * (10 + 3 * std::clamp(repetition_time_s, 0.0, RunInfo::kLongestTrS)));
}

/// Where live runs go, one at a time: start, then volumes and alarms, then end. A volume number
/// that is skipped is a gap. A call that throws gives up the rest of that run.
class RunSink {
 public:
  /// What it knows of the run that the files do not say: that it has its protocol's length, or
  /// that the operator has ended it.
  enum class Demand : std::uint8_t { more, satisfied, ended };

  virtual ~RunSink() = default;

  /// Up to its last dash, the id is Series::run_prefix.
  virtual void start(const std::string& run_id, const RunInfo& info) = 0;
  virtual void volume(NumberedVolume volume) = 0;
  /// Also logs it.
  virtual void alarm(const std::string& text) = 0;
  virtual void end(bool complete) = 0;
  [[nodiscard]] virtual Demand demand() const { return Demand::more; }
};

}  // namespace boldloop
