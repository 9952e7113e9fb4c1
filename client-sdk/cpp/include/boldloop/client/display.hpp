#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "boldloop/client/endpoint.hpp"
#include "boldloop/v1/display.pb.h"

namespace boldloop::client {

/// One run, for a program with a frame loop. Threads of its own receive, send, reconnect and
/// resume. Calls are safe from any thread, and only those named `wait` or `flush` block.
class Display {
 public:
  using Seconds = std::chrono::duration<double>;

  struct Received {
    v1::VolumeUpdate update;
    /// Since it came here.
    Seconds age{};
    /// It has a value that was not delayed, and is younger than two TRs.
    bool is_fresh = false;
  };

  /// By default, the run being sent now or else the next. Throws Error if no daemon answers.
  explicit Display(const Endpoint& endpoint, v1::RunKey key = {});
  /// Drops the reports that are not sent yet; see `flush`.
  ~Display();
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;

  [[nodiscard]] std::optional<v1::RunStarted> started() const;
  [[nodiscard]] std::optional<Received> latest() const;
  /// The latest update that had a value, such as an intermittent one.
  [[nodiscard]] std::optional<Received> last_value() const;
  [[nodiscard]] std::optional<v1::Cue> cue() const;
  [[nodiscard]] std::optional<v1::RunEnded> ended() const;
  /// Throws Error if the daemon has refused, or has been away for the reconnect timeout.
  void check() const;
  /// Nothing at the timeout, or if the run ended before it. Throws Error if the daemon is lost.
  [[nodiscard]] std::optional<Received> wait_for(std::uint32_t volume, Seconds timeout) const;

  /// These three take their time now, and are sent in order. Only a run's first pulse counts.
  void trigger();
  void mark(const std::string& condition);
  void acknowledge(std::uint32_t volume, double value, const std::string& modality = {});
  /// Waits until the daemon has all, and its disk the triggers and markers. Throws Error for the
  /// first that was refused or lost since the last call.
  void flush();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace boldloop::client
