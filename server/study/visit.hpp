#pragma once

#include "store/study/plan_message.hpp"
#include "study/own_sources.hpp"
#include "study/session_run.hpp"

namespace boldloop {

/// A run's plan, and the models of its sources.
struct PreparedRun {
  v1::RunPlan plan;
  ModelFiles models;
};

/// One participant's day in a study: it plans their runs, and keeps what carries over. Safe from
/// any thread.
class Visit {
 public:
  /// As the study spells it. Throws if it has an allocation, and they are not in it.
  static std::string identify(const StudyFolder& folder, const Roster& roster,
                              const std::string& typed);

  /// With a `number` of 0, the one after their last visit that had a run. Throws if that was today
  /// and was never closed, since it may as well be going on.
  Visit(Study& study, const std::string& participant, std::uint32_t number);

  [[nodiscard]] const Study& study() const { return *study_; }
  [[nodiscard]] const std::string& participant() const { return participant_; }
  [[nodiscard]] std::uint32_t number() const { return number_; }
  OwnSources& sources() { return sources_; }
  /// Those that count, of all their visits.
  [[nodiscard]] std::vector<v1::KeptRun> runs() const;

  /// Reads from the disk. Throws if something that the protocol needs is missing.
  PreparedRun prepare(const std::string& protocol_name, const std::string& override_reason = {});
  /// Those that some signal reads.
  [[nodiscard]] std::vector<const v1::Source*> needed_sources() const {
    return sources_of_signals(study_->file.settings);
  }
  /// Whether a feedback run has been prepared with their present models and regions.
  [[nodiscard]] bool has_go_ahead() const;
  /// What the operator should know about the needed ones.
  [[nodiscard]] std::vector<std::string> advice() const;
  /// These three do not touch the disk.
  [[nodiscard]] std::optional<v1::KeptRun> kept(const std::string& session,
                                                std::uint32_t ordinal) const;
  void keep(const v1::KeptRun& run);
  void set_aside(const std::string& session, std::uint32_t ordinal, const std::string& reason);
  /// The head that sessions other than this one have given them; null if there is none.
  [[nodiscard]] std::shared_ptr<const ModelFile> head_before(const std::string& session) const;
  /// Stores the head that later sessions check their runs against; null for none.
  void set_head(const std::shared_ptr<const Image>& scan);
  void close();
  void save() { study_->roster.save(participant_); }

 private:
  void add_ranges(v1::RunPlan& plan) const;

  Study* study_;
  std::string participant_;
  std::uint32_t number_;
  OwnSources sources_;
  std::atomic<int> approved_changes_ = -1;
};

}  // namespace boldloop
