#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <variant>

#include "boldloop/v1/display.pb.h"
#include "connection.hpp"

namespace boldloop::client {

/// Sends a display's reports in order, on a thread of its own. None waits for the daemon's disk.
/// Triggers and markers are kept, and repeated, until that has them. Safe from any thread.
class Outbox {
 public:
  struct Pulse {};
  using Content = std::variant<Pulse, v1::Marker, v1::Shown>;

  Outbox(const Endpoint& endpoint, v1::RunKey key);
  ~Outbox() { connection_.cancel(); }
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;

  /// For the reports that have not acted yet.
  void set_key(const v1::RunKey& key);
  /// It takes its time now. Beyond 20,000 waiting reports, it counts as refused.
  void add(Content content);
  /// Waits until all are safe. Throws Error for the first failure since the last call.
  void flush();

 private:
  using Clock = std::chrono::steady_clock;

  struct Report {
    Content content;
    Clock::time_point time;
    /// Set once it has acted.
    std::optional<v1::RunKey> key;
  };
  enum class Fate : std::uint8_t { done, pending, reconnected, lost };

  void work(const std::stop_token& stop);
  Fate deliver(Report& report, const v1::RunKey& key);
  Fate send(Report& report, const v1::RunKey& key);
  std::optional<v1::TriggerResponse> send_pulse(Clock::time_point time, const v1::RunKey& key);
  std::optional<v1::MarkResponse> send_marker(v1::Marker& marker, Clock::time_point time);
  void complain(const std::string& text);

  Connection connection_;
  /// When the run's first pulse came, as the daemon told it. For the sending thread alone.
  std::optional<Clock::time_point> trigger_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  v1::RunKey key_;
  std::deque<Report> reports_;
  std::optional<std::string> failure_;
  std::jthread thread_;
};

}  // namespace boldloop::client
