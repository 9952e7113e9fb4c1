#pragma once

#include <future>
#include <memory>
#include <string>

#include "session/commentary.hpp"
#include "session/engine.hpp"
#include "session/live_view.hpp"
#include "session/pace.hpp"
#include "session/recorder.hpp"
#include "session/run_watch.hpp"
#include "session/session_settings.hpp"

namespace boldloop {

/// Kept once an input has acted, and once the journal holds it.
struct Receipt {
  std::promise<void> handled;
  std::promise<void> recorded;
};

/// Something that a session is told, in the form in which its journal keeps it.
struct SessionInput {
  /// Null for what concerns the whole session.
  std::shared_ptr<RunLog> run;
  v1::JournalRecord record;
  /// With a plan: those of its sources.
  ModelFiles models;
  /// With a run's end: whose doing it is.
  const char* ended_by = "its sender";
  Clock::time_point received = Clock::now();
  /// With a volume that is restored: the record of its update, which is the one that counts.
  std::optional<v1::JournalRecord> sent;
  /// For a caller that waits.
  std::shared_ptr<Receipt> receipt;
};

v1::JournalRecord set_aside_record(const RunLog& run, const std::string& reason);

/// Takes a session's inputs in order, on one thread: computes, publishes, and only then records.
class Conductor {
 public:
  Conductor(const v1::SessionOpened& opened, const SessionFiles& files,
            const SessionSettings& settings, Recorder& recorder, LiveView& view);

  /// Inputs that repeat earlier ones, or belong to a run that has ended, are dropped.
  void handle(SessionInput input);
  /// While no input comes: raises an alarm, and in the end gives the run up.
  void watch_sender();
  [[nodiscard]] bool has_scan() const { return run_ && !run_->log->awaits_scan(); }
  void close();

 private:
  struct Run {
    std::shared_ptr<RunLog> log;
    log::Subject name;
    Commentary commentary;
    RunWatch watch;
    Pace pace;
    std::uint32_t next_volume = 0;
    /// The latest volume that came.
    std::optional<std::uint32_t> last_taken;
    /// When the scan last went on, and whether an alarm has told of the silence since.
    Clock::time_point last_heard;
    bool is_silence_told = false;
  };

  void handle_for_session(SessionInput& input);
  void handle_for_run(SessionInput& input);
  void take_end(v1::RunOutcome outcome, const char* ended_by);

  void plan_run(SessionInput& input);
  void start_scan(SessionInput& input);
  /// For each volume that comes, in turn.
  bool is_late(std::uint32_t number);
  void take_volume(SessionInput& input);
  void skip_to(std::uint32_t number);
  /// Returns the step's rulings.
  std::vector<v1::Alignment> publish(Step& step);
  void raise_alarm(const std::string& text);
  /// Unless the run is being restored, when the journal has its alarms.
  void raise_new_alarm(const std::string& text);
  /// A run that has all its planned volumes, or no planned length, is complete all the same.
  void interrupt_run(std::string_view cause);
  void end_run(v1::RunOutcome outcome, std::string_view why);
  void set_aside(const std::shared_ptr<RunLog>& run, v1::JournalRecord record);

  log::Subject session_;
  const SessionSettings* settings_;
  Recorder* recorder_;
  LiveView* view_;
  Engine engine_;
  std::unique_ptr<Run> run_;
  /// The spaces that the next scan is to be compared with.
  ModelFiles models_;
  /// The run and the number of the session's reference volume.
  std::pair<std::string, std::uint32_t> reference_;
};

}  // namespace boldloop
