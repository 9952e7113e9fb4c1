#pragma once

#include <map>

#include "session/archiver.hpp"
#include "session/engine.hpp"
#include "session/journal_writer.hpp"
#include "session/run_log.hpp"

namespace boldloop {

/// Sees that all of a session lasts: in its journal, sealed if need be, and in a study's dataset
/// and its participant's file. For the session's thread, which it never keeps waiting for the disk.
class Recorder {
 public:
  /// `archiver` is null outside a study, and `visit` without a participant.
  Recorder(const v1::SessionOpened& opened, const SessionFiles& files, std::optional<Seal> seal,
           JournalWriter& journal, Archiver* archiver, Visit* visit, bool is_new);

  /// Unless it is new, it first follows the session through what the journal holds, and writes
  /// nothing. This ends that, with the journal's first `length` bytes and their `runs`.
  void resume(std::size_t length, const std::deque<std::shared_ptr<RunLog>>& runs);
  [[nodiscard]] bool is_restoring() const { return is_restoring_; }

  /// `run` is the one that it concerns, if any. Outputs are acknowledged once they are on disk.
  void add(v1::JournalRecord record, const std::shared_ptr<RunLog>& run);
  void add_plan(const PreparedRun& run);
  void add_ruling(const v1::Alignment& ruling, const std::shared_ptr<const Adaptation>& adaptation);
  /// Lets the planned run count from now on.
  void keep_run(const RunLog& run, const std::vector<Range>& ranges);
  /// Makes the session's head the participant's, unless they had one before. It may be null.
  void keep_head(const std::shared_ptr<const Image>& head);
  void when_recorded(std::function<void()> then) { journal_->append({}, std::move(then)); }
  /// Waits until all is written.
  void close();

 private:
  void append(v1::JournalRecord record, std::function<void()> then = {});
  /// Acts on the participant's list of runs now or, while restoring, once all is known of that run.
  void settle(std::uint32_t ordinal, std::function<void()> change);

  std::string session_;
  v1::Study study_;
  std::optional<Seal> seal_;
  JournalWriter* journal_;
  Archiver* archiver_;
  Visit* visit_;
  bool is_restoring_;
  bool had_head_;
  /// What `keep_head` last got.
  std::optional<std::shared_ptr<const Image>> head_;
  std::map<std::uint32_t, std::function<void()>> unsettled_;
  PreparedRun run_;
  /// The run's real feedback at each turn.
  std::vector<double> values_;
  /// By source: the latest that a model file or the run's records hold.
  std::map<std::string, std::shared_ptr<const Adaptation>> adaptations_;
};

}  // namespace boldloop
