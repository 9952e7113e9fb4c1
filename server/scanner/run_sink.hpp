#pragma once

#include "scanner/volume_source.hpp"

namespace boldloop {

/// Where live runs go, one at a time: start, then volumes and alarms, then end. A volume number
/// that is skipped is a gap. A call that throws gives up the rest of that run.
class RunSink {
 public:
  /// What it knows of the run that the files do not say: that it has its protocol's length, or
  /// that the operator has ended it.
  enum class Demand : std::uint8_t { more, satisfied, ended };

  virtual ~RunSink() = default;

  /// Up to its last dash, the id is the same whenever the series is read.
  virtual void start(const std::string& run_id, const RunInfo& info) = 0;
  virtual void volume(NumberedVolume volume) = 0;
  /// Also logs it.
  virtual void alarm(const std::string& text) = 0;
  virtual void end(bool complete) = 0;
  [[nodiscard]] virtual Demand demand() const { return Demand::more; }
};

}  // namespace boldloop
