#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "boldloop/v1/scanner.pb.h"
#include "scanner/scanner_file.hpp"

namespace boldloop::cli {

/// The daemon's unfinished runs, and which of them an export folder holds. Safe from any thread.
class UnfinishedRuns {
 public:
  explicit UnfinishedRuns(v1::ListUnfinishedRunsResponse listed) : listed_(std::move(listed)) {}

  /// From when the folder may have their files. Nothing if there is no such run.
  [[nodiscard]] std::optional<std::int64_t> since_unix_ns() const;
  /// For a file from before the watching. Returns whether it is of such a run.
  bool note_files_of(const Series& series);
  /// The key under which a run that has just begun to be read goes on, at most once.
  std::optional<v1::RunKey> claim(const std::string& run_id);

 private:
  v1::ListUnfinishedRunsResponse listed_;
  std::mutex mutex_;
  /// By Series::run_prefix; empty once it is claimed. Only old files put a run here, since a new
  /// scan may have an old one's file names.
  std::map<std::string, std::optional<v1::RunKey>> found_;
};

}  // namespace boldloop::cli
