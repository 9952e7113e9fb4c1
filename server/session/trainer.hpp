#pragma once

#include <mutex>

#include "base/child_process.hpp"
#include "study/visit.hpp"

namespace boldloop {

/// Trains a participant's model on their recorded runs, in a process of low priority.
class Trainer {
 public:
  Trainer(Visit& visit, std::string session) : visit_(&visit), session_(std::move(session)) {}

  /// The runs must be in the dataset. It waits, and then makes the model theirs.
  v1::SourceStatus train(const v1::TrainModelRequest& request);
  /// Ends any training, and allows no more.
  void cancel();

 private:
  [[nodiscard]] std::vector<v1::RunIdentity> choose_runs(
      const v1::TrainModelRequest& request) const;
  void run(const std::vector<std::string>& command, const Path& log);

  Visit* visit_;
  std::string session_;
  std::mutex one_at_a_time_;
  std::mutex child_mutex_;
  const ChildProcess* child_ = nullptr;
  bool cancelled_ = false;
};

}  // namespace boldloop
