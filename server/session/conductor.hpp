#pragma once

#include <memory>
#include <string>

#include "pipeline/pipeline.hpp"
#include "session/commentary.hpp"
#include "session/journal_writer.hpp"
#include "session/run_log.hpp"
#include "session/session_settings.hpp"

namespace boldloop {

/// Something that a session is told, in the form in which its journal keeps it.
struct SessionInput {
  /// Null for what concerns the whole session.
  std::shared_ptr<RunLog> run;
  v1::JournalRecord record;
  Clock::time_point received = Clock::now();
};

/// Takes a session's inputs in order, on one thread: decodes, publishes, and only then journals.
class Conductor {
 public:
  Conductor(std::string session, const std::string& study, const SessionSettings& settings,
            JournalWriter& journal);

  /// Inputs that repeat earlier ones, or belong to a run that has ended, are dropped.
  void handle(SessionInput input);
  void abort_run_if_abandoned();
  [[nodiscard]] bool has_run() const { return run_ != nullptr; }
  void close();

 private:
  void start_run(SessionInput input);
  void take_volume(SessionInput input);
  void skip_to(std::uint32_t number);
  void end_run(v1::RunOutcome outcome, std::string_view why);
  v1::Alignment adopt(const Alignment& alignment);
  [[nodiscard]] v1::VolumeUpdate make_update(const Measurement& measurement) const;
  void journal(v1::JournalRecord record);
  void journal_adaptation(const std::shared_ptr<const Adaptation>& adaptation);
  /// Journals `record`, and acknowledges what is published so far once it is on disk.
  void journal_and_acknowledge(v1::JournalRecord record);

  std::string session_;
  const SessionSettings* settings_;
  JournalWriter* journal_;
  Pipeline pipeline_;
  /// The latest that model file or journal holds.
  std::shared_ptr<const Adaptation> adaptation_;
  std::shared_ptr<RunLog> run_;
  std::string run_name_;
  std::uint32_t next_volume_ = 0;
  Commentary commentary_{""};
  std::string reference_run_;
  std::uint32_t reference_volume_ = 0;
};

}  // namespace boldloop
