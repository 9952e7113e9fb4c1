#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "session/run_feed.hpp"

namespace boldloop {

/// A daemon's sessions. It routes runs to them, and displays to runs. Safe from any thread.
class Registry {
 public:
  /// A display's wish for a run, which may not have started yet.
  struct Request {
    v1::RunKey key;
    /// The run that was being sent when the wish was made, if that is the one.
    std::shared_ptr<RunLog> run;
    std::uint64_t runs_before = 0;
  };

  explicit Registry(SessionSettings settings) : settings_(std::move(settings)) {}

  std::unique_ptr<RunFeed> start_run(const v1::RunStart& start);

  [[nodiscard]] Request request_run(const v1::RunKey& key) const;
  /// Null at the deadline.
  [[nodiscard]] std::shared_ptr<RunLog> wait_for(const Request& request,
                                                 Clock::time_point deadline) const;

  [[nodiscard]] std::vector<std::shared_ptr<Session>> open_sessions() const;
  /// An empty id stands for the only open session. May return one that has closed.
  [[nodiscard]] std::shared_ptr<Session> session(const std::string& id) const;
  /// Closes every session, and opens no more.
  void close();
  [[nodiscard]] bool is_closed() const;
  [[nodiscard]] const SiteConfig& site() const { return settings_.site; }

 private:
  std::shared_ptr<Session> route(const v1::RunStart& start);
  std::shared_ptr<Session> open_session(std::string id, const std::string& study);
  [[nodiscard]] std::shared_ptr<RunLog> find(const Request& request) const;

  SessionSettings settings_;
  mutable std::mutex mutex_;
  mutable std::condition_variable run_started_;
  /// Oldest first; a few that have closed stay, for displays that resume.
  std::vector<std::shared_ptr<Session>> sessions_;
  /// The latest of all `run_count_` runs.
  std::deque<std::shared_ptr<RunLog>> recent_runs_;
  std::uint64_t run_count_ = 0;
  bool closed_ = false;
};

}  // namespace boldloop
