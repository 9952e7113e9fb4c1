#pragma once

#include <memory>
#include <optional>

#include "boldloop/client/endpoint.hpp"
#include "boldloop/v1/display.pb.h"

namespace boldloop::client {

class Connection;

/// What a display tells the daemon. It connects at once, so that a trigger loses no time. Calls
/// wait for its answer, across a broken connection too. They are safe from any thread, and throw
/// Error.
class Reporter {
 public:
  /// An empty key stands for the run that is going.
  explicit Reporter(const Endpoint& endpoint, v1::RunKey key = {});

  /// A pulse of the scanner, `age_s` ago. Returns the seconds since the run's first.
  double trigger(double age_s = 0) const;  // NOLINT(*-nodiscard)
  /// Starts a block, by default now.
  void mark(const std::string& condition, std::optional<double> since_trigger_s = {}) const;
  /// Says that the value of that volume's update was drawn as `value`.
  void acknowledge(
      std::uint32_t volume, double value, const std::string& modality = {},
      std::chrono::system_clock::time_point when = std::chrono::system_clock::now()) const;

 private:
  std::shared_ptr<const Connection> connection_;
  v1::RunKey key_;
};

}  // namespace boldloop::client
