#pragma once

#include <atomic>
#include <set>

#include "study/study.hpp"

namespace boldloop {

/// One participant's models and regions. Safe from any thread.
class OwnSources {
 public:
  OwnSources(Study& study, std::string participant);

  /// An empty name stands for the study's first model.
  [[nodiscard]] const v1::Source& find(const std::string& name) const;
  /// The one that they have, or the study file's if that is new or has changed. Throws if neither,
  /// or if it was made from a run that is set aside.
  std::shared_ptr<const ModelFile> load(const v1::Source& source);
  /// `facts` has its origin, and any held-out scores. Throws if it is another participant's, or
  /// does not fit the study.
  v1::SourceStatus use(const v1::Source& source, const ModelFile& file, v1::SourceStatus facts);
  /// The same for one that they have had.
  v1::SourceStatus use_again(const v1::Source& source, const std::string& hash);
  /// Throws if their model is not above chance, unless it has an override or `reason` gives one.
  void require_above_chance(const v1::Source& source, const std::string& reason);
  /// Replaces their model's score by one from these `runs`, which it was not trained on.
  void rescore(const v1::Source& source, const ModelFile& file, double accuracy, double p_value,
               const std::vector<v1::KeptRun>& runs);
  /// Keeps a template's warp into their head, so that later days need only a rigid registration.
  /// It holds for as long as the `run` that made it counts.
  void adapt(const std::string& name, const ModelFile& file,
             const std::shared_ptr<const Adaptation>& adaptation, const Acquisition& acquisition,
             const v1::KeptRun& run);
  /// Drops the warps and scores that come from runs which no longer count.
  void forget_set_aside_runs();
  [[nodiscard]] v1::SourceStatus status(const v1::Source& source) const;
  /// Sets `sources` and `choices`.
  void describe(v1::SessionStatus& session) const;
  /// How often one has been replaced during this object's life.
  [[nodiscard]] int changes() const { return changes_; }

 private:
  /// Edits what is known of the one that they have, and saves it.
  void revise(const v1::Source& source, const std::function<std::string(v1::SourceStatus&)>& edit);
  void check_owner(const ModelFile& file) const;
  [[nodiscard]] SourceFiles files_of(const v1::Source& source) const;

  Study* study_;
  std::string participant_;
  /// The names for which the study file's model or mask was there at the start.
  std::set<std::string> offered_;
  std::atomic<int> changes_ = 0;
};

/// Without the labels that follow a mask's name after a colon. Empty if it is not there.
Path existing_file(const Path& typed);
/// Whether the study file's `files` are there, and new or changed since they had `own`.
bool takes_place_of(const SourceFiles& files, const v1::OwnSource& own);
ModelFile read_source(const v1::Source& source, const SourceFiles& files);

/// For `use`.
v1::SourceStatus with_origin(const std::string& origin);

}  // namespace boldloop
