#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "session/conductor.hpp"

namespace boldloop {

/// One person's time in the scanner. Any thread may hand it inputs; its own thread orders them.
class Session {
 public:
  /// `settings` must outlive it.
  Session(std::string id, std::string study, const SessionSettings& settings);
  ~Session() { close(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::string& study() const { return study_; }
  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] v1::SessionStatus status() const;
  /// Null if it has no such run, or no longer remembers it.
  [[nodiscard]] std::shared_ptr<RunLog> find_run(const std::string& run) const;
  /// Null between runs.
  [[nodiscard]] std::shared_ptr<RunLog> current_run() const;

  /// Returns the existing run if `start` repeats one. Null if the session has closed.
  std::shared_ptr<RunLog> start_run(v1::RunStart start, const RunInfo& info);
  /// Waits while the queue is full. Takes a volume, a gap, an alarm or a run's end.
  void submit(const std::shared_ptr<RunLog>& run, v1::JournalRecord record);
  void wait_for_disk(Clock::time_point deadline) { journal_.wait_for_room(deadline); }
  void allow_other_head(const v1::AllowOtherHeadRequest& request);
  void allow_phase_encoding(const v1::AllowPhaseEncodingRequest& request);
  /// Handles what is queued, and completes the journal.
  void close();

 private:
  void run();

  std::string id_;
  std::string study_;
  const SessionSettings* settings_;
  JournalWriter journal_;
  BoundedQueue<SessionInput> queue_;
  std::atomic<bool> open_ = true;
  /// Keeps the queue's runs in the order of their ordinals.
  std::mutex start_mutex_;
  mutable std::mutex runs_mutex_;
  std::deque<std::shared_ptr<RunLog>> runs_;
  std::uint32_t run_count_ = 0;
  std::once_flag closed_;
  std::jthread thread_;
};

}  // namespace boldloop
