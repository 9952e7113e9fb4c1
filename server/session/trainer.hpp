#pragma once

#include <set>

#include "session/side_job.hpp"
#include "study/visit.hpp"

namespace boldloop {

/// Makes a participant's models and regions from their runs, which must be in the dataset. It does
/// one thing at a time, and each call waits for it.
class Trainer {
 public:
  Trainer(Visit& visit, std::string session) : visit_(&visit), session_(std::move(session)) {}

  /// Also scores the model on held-out runs or blocks, and makes it theirs.
  v1::SourceStatus train(const v1::TrainModelRequest& request);
  v1::MapRunsResponse map(const std::string& contrast);
  /// Makes these clusters of the latest map their region.
  v1::SourceStatus use_clusters(const v1::Source& region, const std::set<std::uint32_t>& clusters);
  void cancel() { job_.cancel(); }

 private:
  struct Map {
    TemporaryFolder folder;
    std::string contrast;
    Path reference;
    std::vector<v1::KeptRun> runs;
    std::size_t clusters = 0;
  };

  std::unique_lock<std::mutex> take_turn();
  [[nodiscard]] std::vector<v1::KeptRun> choose_runs(const v1::TrainModelRequest& request) const;
  void add_scores(std::vector<std::string> options, v1::SourceStatus& facts);

  Visit* visit_;
  std::string session_;
  std::mutex turn_;
  SideJob job_;
  std::unique_ptr<Map> map_;
};

}  // namespace boldloop
