#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "session/conductor.hpp"
#include "session/trainer.hpp"

namespace boldloop {

struct Interruption {
  /// Of the journal's last record.
  std::int64_t last_unix_ns = 0;
  /// A scanner's files from then on may be of a run that the journal lacks in part or whole.
  std::int64_t unread_since_unix_ns = 0;
  /// It had closed, and only some writing was left to do.
  bool had_closed = false;
};

/// One person's time in the scanner. Any thread may hand it inputs; its own thread orders them.
class Session {
 public:
  /// `settings` must outlive it. The operator opens one for a `visit`, and a scanner for its
  /// `study`.
  Session(std::string id, const SessionSettings& settings, std::unique_ptr<Visit> visit,
          std::optional<std::string> study);
  /// Rebuilds the one that a crash left in `folder`, as far as its journal goes. Throws if it
  /// cannot.
  Session(Path folder, v1::SessionOpened opened, const SessionSettings& settings);
  ~Session() { close(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] const std::string& id() const { return opened_.session(); }
  [[nodiscard]] const v1::SessionOpened& opened() const { return opened_; }
  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] const LiveView& view() const { return view_; }
  [[nodiscard]] bool is_open() const { return open_; }
  /// It has closed, and all is written.
  [[nodiscard]] bool has_finished() const { return finished_; }
  /// The token of the scanner study that its runs came from; nothing before the first.
  [[nodiscard]] std::optional<std::string> study() const;
  [[nodiscard]] v1::SessionStatus status() const;
  /// Null if it has no such run, or no longer remembers it.
  [[nodiscard]] std::shared_ptr<RunLog> find_run(const std::string& run) const;
  [[nodiscard]] std::shared_ptr<RunLog> find_run(std::uint32_t ordinal) const;
  /// The latest whose sender's id starts so.
  [[nodiscard]] std::shared_ptr<RunLog> find_run_sent_as(const std::string& prefix) const;
  [[nodiscard]] std::shared_ptr<RunLog> last_run() const;
  /// Null between runs.
  [[nodiscard]] std::shared_ptr<RunLog> current_run() const;
  /// Whether the operator has started a run whose scan is still to come.
  [[nodiscard]] bool awaits_scan() const;

  /// If it was rebuilt: what its journal says about the time of the crash.
  [[nodiscard]] const Interruption& interruption() const { return interruption_; }

  /// These throw unless it has a participant.
  [[nodiscard]] Visit& visit() const;
  [[nodiscard]] Trainer& trainer() const;
  /// Throws outside a study.
  [[nodiscard]] Archiver& archiver() const;

  /// The operator's start. Throws if a run is going, or the protocol lacks something.
  std::shared_ptr<RunLog> plan_run(const std::string& protocol, const std::string& override_reason);
  /// The scanner's. Returns the existing run if `start` repeats one. Null if the session has
  /// closed.
  std::shared_ptr<RunLog> start_scan(v1::RunStart start, const RunInfo& info);
  /// Waits while the queue is full. Takes any other input.
  void submit(const std::shared_ptr<RunLog>& run, v1::JournalRecord record);
  /// The same from the operator, who waits until it has acted, and is on disk. Returns false if
  /// the disk is too slow to wait for.
  bool command(const std::shared_ptr<RunLog>& run, v1::JournalRecord record);
  /// The same wait, for all that has been submitted.
  bool await_journal() { return command(nullptr, {}); }
  /// For what goes on to read the journal. Throws if the disk is too slow.
  void require_journal();
  void wait_for_disk(Clock::time_point deadline) { journal_.wait_for_room(deadline); }
  /// Returns its place among the run's markers; see RunLog::add_marker.
  std::size_t mark(const std::shared_ptr<RunLog>& run, const v1::Block& marker, bool is_timed);
  /// Notes a pulse of the scanner; see PulseWatch.
  bool continues_pulses(double age_s);
  /// Takes no more input, and closes on its own thread.
  void begin_closing();
  /// Handles what is queued, and completes the journal.
  void close();
  /// Unless it has closed: stops as a crash would, but with all written.
  void suspend();

 private:
  class Restorer;

  /// With `restored` it first reads the journal, and reports there how that went.
  void run(std::promise<void>* restored);
  [[nodiscard]] PreparedRun unplanned_run() const;
  /// A new run, and the input that plans it.
  SessionInput make_run(const std::string& id, PreparedRun prepared, double repetition_time_s);
  /// Null if the session has closed.
  std::shared_ptr<RunLog> add_run(const std::string& id, PreparedRun prepared,
                                  double repetition_time_s);
  void watch_disk();
  void restore(Conductor& conductor, Recorder& recorder);
  void remember(const std::shared_ptr<RunLog>& run);

  const SessionSettings* settings_;
  std::unique_ptr<Visit> visit_;
  std::optional<Seal> seal_;
  v1::SessionOpened opened_;
  SessionFiles files_;
  Path folder_;
  std::unique_ptr<Archiver> archiver_;
  std::unique_ptr<Trainer> trainer_;
  JournalWriter journal_;
  LiveView view_;
  BoundedQueue<SessionInput> queue_;
  std::atomic<bool> open_ = true;
  std::atomic<bool> finished_ = false;
  std::atomic<bool> suspended_ = false;
  /// Keeps the queue's runs in the order of their ordinals.
  std::mutex start_mutex_;
  /// Keeps two displays' markers in the order in which they were accepted.
  std::mutex marker_mutex_;
  mutable std::mutex runs_mutex_;
  std::optional<std::string> study_;
  std::deque<std::shared_ptr<RunLog>> runs_;
  std::uint32_t run_count_ = 0;
  /// It stays set for a while, so that an alarm does not flap.
  std::atomic<bool> is_disk_slow_ = false;
  Clock::time_point slow_until_;
  PulseWatch pulses_;
  Interruption interruption_;
  std::once_flag closed_;
  std::jthread thread_;
};

}  // namespace boldloop
