#pragma once

#include <memory>

#include "session/session.hpp"

namespace boldloop {

/// A sender's hold on its run, whatever route it came by. Checks each input on the sender's own
/// thread, so that a bad one is refused to its face and the run stays open.
class RunFeed {
 public:
  RunFeed(std::shared_ptr<Session> session, std::shared_ptr<RunLog> run, Outage outage);
  ~RunFeed() { run_->detach_sender(); }
  RunFeed(const RunFeed&) = delete;
  RunFeed& operator=(const RunFeed&) = delete;

  [[nodiscard]] const RunLog& run() const { return *run_; }
  void note_open_ended_export() { run_->note_open_ended_export(); }
  void send(v1::Volume volume);
  void skip_to(std::uint32_t next_volume);
  void raise_alarm(const std::string& text);
  void end(v1::RunOutcome outcome);

 private:
  std::shared_ptr<Session> session_;
  std::shared_ptr<RunLog> run_;
  Outage outage_;
  Clock::time_point last_sent_;
};

}  // namespace boldloop
