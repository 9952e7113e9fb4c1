#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "base/bounded_queue.hpp"
#include "store/journal_file.hpp"
#include "store/model_file.hpp"

namespace boldloop {

/// Writes a session's folder on its own thread, so that feedback never waits for the disk. If the
/// disk fails or falls too far behind, the journal ends there, says so, and decoding goes on.
class JournalWriter {
 public:
  JournalWriter(Path folder, std::shared_ptr<const ModelFile> model);
  /// Finishes writing.
  ~JournalWriter();
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;

  /// Never waits. `then` is called once the record is on disk, or once it never will be.
  void append(v1::JournalRecord record, std::function<void()> then = {});
  /// Lets a sender that is faster than real time wait for the disk.
  void wait_for_room(Clock::time_point deadline);
  /// Writes what is queued and stops.
  void finish();
  /// Empty while all is well.
  [[nodiscard]] std::string failure() const;

 private:
  struct Entry {
    v1::JournalRecord record;
    std::function<void()> then;
  };

  void run();
  void fail(const std::string& reason);

  Path folder_;
  std::shared_ptr<const ModelFile> model_;
  BoundedQueue<Entry> queue_;
  mutable std::mutex mutex_;
  std::string failure_;
  std::jthread thread_;
};

}  // namespace boldloop
