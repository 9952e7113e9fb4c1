#pragma once

#include "store/study/plan_message.hpp"
#include "study/own_sources.hpp"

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
  [[nodiscard]] std::vector<const v1::Source*> needed_sources() const;
  /// Whether a feedback run has been prepared with their present models and regions.
  [[nodiscard]] bool has_go_ahead() const { return approved_changes_ == sources_.changes(); }
  /// These three do not touch the disk.
  [[nodiscard]] std::optional<v1::KeptRun> kept(const std::string& session,
                                                std::uint32_t ordinal) const;
  void keep(const v1::KeptRun& run);
  void set_aside(const std::string& session, std::uint32_t ordinal, const std::string& reason);
  /// Unless they have one, this becomes the head that their localisers are checked against.
  void remember_head(const Image& scan);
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

/// "visit 2, feedback 3".
std::string run_title(const v1::RunIdentity& run);

}  // namespace boldloop
