#pragma once

#include "study/study.hpp"

namespace boldloop {

/// One participant's models and regions. Safe from any thread.
class OwnSources {
 public:
  OwnSources(Study& study, std::string participant)
      : study_(&study), participant_(std::move(participant)) {}

  /// An empty name stands for the study's first model.
  [[nodiscard]] const v1::Source& find(const std::string& name) const;
  /// The one that they have, or the study file's if that is new or has changed. Throws if neither.
  std::shared_ptr<const ModelFile> load(const v1::Source& source);
  /// `origin` goes into their log. Throws if it is another participant's, or does not fit the
  /// study.
  v1::SourceStatus use(const v1::Source& source, const ModelFile& file, const std::string& origin);
  /// Keeps a template's warp into their head, so that later days need only a rigid registration.
  void adapt(const std::string& name, const ModelFile& file,
             const std::shared_ptr<const Adaptation>& adaptation, const Acquisition& acquisition);
  [[nodiscard]] std::vector<v1::SourceStatus> status() const;

 private:
  void check_owner(const ModelFile& file) const;
  /// Empty if the study file names none, or the model or mask is not there.
  [[nodiscard]] std::string study_files_hash(const v1::Source& source) const;

  Study* study_;
  std::string participant_;
};

v1::SourceStatus status_of(const v1::Source& source, const ModelFile& file);

}  // namespace boldloop
