#pragma once

#include <mutex>
#include <thread>

#include "scanner/change_events.hpp"
#include "scanner/file_gate.hpp"
#include "scanner/folder_lister.hpp"

namespace boldloop {

/// Feeds the intake with files that appear under a folder from now on. Listing has its own thread,
/// so that a large folder never delays a file that an event announced.
class FolderWatcher {
 public:
  static constexpr std::chrono::milliseconds kPollInterval{40};

  /// Throws unless `folder` can be listed. `intake` must outlive it. Files that have changed since
  /// `since_unix_ns` count as new, unless `wants_old` declines their series.
  FolderWatcher(const Path& folder, const ExportOptions& options, Intake& intake,
                std::optional<std::int64_t> since_unix_ns = {},
                FileGate::SeriesFilter wants_old = {});

 private:
  void keep_listing(const std::stop_token& stop);
  void keep_reading(const std::stop_token& stop);

  bool use_events_;
  FolderLister lister_;
  ChangeEvents events_;
  FileGate gate_;
  std::mutex mutex_;
  FolderLister::News news_;
  std::jthread listing_;
  std::jthread reading_;
};

}  // namespace boldloop
