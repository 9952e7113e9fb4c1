#pragma once

#include <atomic>
#include <memory>

#include "base/clock.hpp"

namespace boldloop {

/// Counts the displays that are there. Safe from any thread.
class Audience {
 public:
  /// A display counts for as long as it holds this.
  [[nodiscard]] std::shared_ptr<const bool> join() const { return seat_; }
  /// Those that poll count as one, for a few seconds.
  void note_poll() { polled_until_ = seconds_after(Clock::now(), kPollS); }
  [[nodiscard]] long count() const {
    return seat_.use_count() - 1 + (Clock::now() < polled_until_.load() ? 1 : 0);
  }

 private:
  static constexpr double kPollS = 5;

  std::shared_ptr<const bool> seat_ = std::make_shared<bool>();
  std::atomic<Clock::time_point> polled_until_;
};

}  // namespace boldloop
