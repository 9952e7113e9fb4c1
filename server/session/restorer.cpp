#include "base/log.hpp"
#include "scanner/run_sink.hpp"
#include "session/session.hpp"
#include "store/messages.hpp"
#include "store/study/blinding.hpp"

namespace boldloop {

/// Hands a journal's inputs to the conductor as they came, so that all of the session is as it was.
class Session::Restorer {
 public:
  Restorer(Session& session, Conductor& conductor) : session_(&session), conductor_(&conductor) {}

  /// Returns whether the journal may end after this record. A volume without its update was never
  /// acknowledged, and will come again.
  bool add(v1::JournalRecord record) {
    note_time(record);
    const auto run = session_->last_run();
    if (record.has_session_opened()) return true;
    if (record.has_run_plan() || record.has_run_start()) return begin(std::move(record));
    if (record.has_allow_other_head() || record.has_allow_phase_encoding())
      return handle({.record = std::move(record)});
    if (!run || record.has_alignment() || record.has_adaptation() || record.has_session_closed())
      return false;
    if (record.has_volume()) {
      run->check_repeat(record.volume());
      // The wall clock may have jumped since the trigger's record.
      if (record.has_since_trigger_s())
        run->correct_clock(record.since_trigger_s() + seconds_since_unix(record.unix_ns()));
      volume_ = std::move(record);
      return false;
    }
    // One without a volume is of a gap, and follows from that.
    if (record.has_update())
      return volume_.has_volume() &&
             handle({.run = run, .record = std::exchange(volume_, {}), .sent = std::move(record)});
    if (record.has_shown() || record.has_set_aside()) return amend(std::move(record));
    if (record.has_trigger()) run->trigger(seconds_since_unix(record.unix_ns()));
    if (record.has_marker()) run->add_marker(record.marker(), /*is_timed=*/true);
    return handle({.run = run, .record = std::move(record)});
  }

 private:
  bool handle(SessionInput input) {
    conductor_->handle(std::move(input));
    return true;
  }

  void note_time(const v1::JournalRecord& record) {
    Interruption& crash = session_->interruption_;
    std::int64_t& unread = crash.unread_since_unix_ns;
    crash.last_unix_ns = record.unix_ns();
    crash.had_closed = record.has_session_closed();
    // What was scanned before the operator began is not theirs.
    if (!record.session_opened().participant().empty() ||
        record.run_plan().identity().kind() != v1::Protocol::KIND_UNPLANNED) {
      unread = began_unix_ns_ = record.unix_ns();
    } else if (record.has_session_opened() || record.has_run_start()) {
      unread = std::max(began_unix_ns_,
                        record.unix_ns() - export_lead_ns(record.run_start().repetition_time_s()));
    } else if (record.has_run_ended()) {
      unread = record.unix_ns();
    } else if (record.has_volume() && record.unix_ns() < unread - kClockSlackNs) {
      unread = began_unix_ns_ = record.unix_ns() - kClockSlackNs;  // The clock was set back.
    }
  }

  bool begin(v1::JournalRecord record) {
    if (record.has_run_plan()) {
      // Version 0.3.0 recorded a plan for an unplanned run too. Its scan makes it.
      if (record.run_plan().identity().kind() == v1::Protocol::KIND_UNPLANNED) return false;
      PreparedRun run{record.run_plan(), read_models(session_->folder_, record.run_plan())};
      SessionInput plan = session_->make_run(record.run_plan().key().run(), std::move(run),
                                             session_->opened_.settings().repetition_time_s());
      session_->remember(plan.run);
      return handle(std::move(plan));
    }
    const RunInfo info = from_message(record.run_start());
    const std::string id = record.run_start().key().run();
    if (!session_->awaits_scan()) {
      SessionInput plan =
          session_->make_run(id, session_->unplanned_run(), info.acquisition.repetition_time_s);
      session_->remember(plan.run);
      handle(std::move(plan));
    }
    session_->last_run()->attach_scan(id, info);
    session_->study_ = info.study;
    return handle({.run = session_->last_run(), .record = std::move(record)});
  }

  bool amend(v1::JournalRecord record) {
    const auto run = session_->find_run(
        (record.has_shown() ? record.shown().key() : record.set_aside().key()).run());
    if (!run) return true;
    // A run that was refused throughout is set aside again by its end.
    if (record.has_set_aside() && !run->has_ended()) return false;
    if (record.has_shown()) run->add_shown(record.shown().volume());
    return handle({.run = run, .record = std::move(record)});
  }

  static constexpr std::int64_t kClockSlackNs = 10'000'000'000;

  std::int64_t began_unix_ns_ = 0;
  Session* session_;
  Conductor* conductor_;
  v1::JournalRecord volume_;
};

void Session::restore(Conductor& conductor, Recorder& recorder) {
  JournalReader reader(folder_ / kJournalFileName);
  std::size_t length = 0;
  {
    const log::Silence said_before;
    Restorer restorer(*this, conductor);
    while (auto record = reader.next()) {
      if (seal_) unseal_record(*record, *seal_);
      if (restorer.add(std::move(*record))) length = reader.offset();
    }
  }
  recorder.resume(length, runs_);
  const auto run = current_run();
  if (!run) return;
  SessionInput alarm{.run = run};
  alarm.record.mutable_alarm()->set_text(
      run->awaits_scan() && !run->since_trigger_s()
          ? "the daemon was interrupted while this run waited for the scanner. If the scan had "
            "begun, consider repeating the run."
          : fmt::format("the daemon was interrupted, and goes on from volume {}. Feedback was late "
                        "or absent for {:.0f} s.",
                        run->restored_volumes(), seconds_since_unix(interruption_.last_unix_ns)));
  conductor.handle(std::move(alarm));
}

}  // namespace boldloop
