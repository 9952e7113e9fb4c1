#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "base/bounded_queue.hpp"
#include "study/bids_export.hpp"

namespace boldloop {

/// Does a study session's slow writing, in order, on a thread of low priority.
class Archiver {
 public:
  explicit Archiver(Path session_folder);
  ~Archiver() { finish(); }
  Archiver(const Archiver&) = delete;
  Archiver& operator=(const Archiver&) = delete;

  /// These two never wait. A failure is logged and kept, and loses nothing that the journal holds.
  void post(std::function<void()> job);
  void update_dataset();
  /// Waits for what is posted, updates the dataset, and returns its files. Throws if that fails.
  std::vector<Path> exported_runs();
  void finish();
  /// Empty while all is well.
  [[nodiscard]] std::string failure() const;

 private:
  std::vector<Path> export_now();
  void set_failure(const std::string& reason);

  Path folder_;
  std::optional<BidsExport> export_;
  BoundedQueue<std::function<void()>> jobs_;
  mutable std::mutex mutex_;
  std::string failure_;
  std::once_flag finished_;
  std::jthread thread_;
};

}  // namespace boldloop
