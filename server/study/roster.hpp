#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "boldloop/v1/roster.pb.h"
#include "store/model_file.hpp"
#include "study/study_folder.hpp"

namespace boldloop {

/// What a study's participants carry from day to day. Changes hold at once, and reach the disk with
/// `save`, so that a session never waits for it. Safe from any thread.
class Roster {
 public:
  explicit Roster(StudyFolder folder);

  /// In the order of their labels.
  [[nodiscard]] std::vector<v1::Participant> all() const;
  [[nodiscard]] std::vector<std::string> labels() const;
  /// An empty one for a new label.
  [[nodiscard]] v1::Participant get(const std::string& label) const;
  /// `edit` returns a line for the participant's log, or nothing.
  void change(const std::string& label, const std::function<std::string(v1::Participant&)>& edit);
  void save(const std::string& label);

  void store(const ModelFile& file) const;
  [[nodiscard]] std::shared_ptr<const ModelFile> model(const std::string& hash) const;

 private:
  StudyFolder folder_;
  mutable std::mutex mutex_;
  /// Keeps the files in the order of the changes.
  std::mutex saving_;
  std::map<std::string, v1::Participant> people_;
};

}  // namespace boldloop
