#pragma once

#include <mutex>

#include "base/child_process.hpp"

namespace boldloop {

/// Runs one of our own commands at a time, in a process of low priority.
class SideJob {
 public:
  /// Waits, and returns what it printed. Throws a Conflict with its message if it fails.
  std::string run(std::vector<std::string> words);
  /// Ends it, and allows no more. Safe from any thread.
  void cancel();

 private:
  std::string run_here(const std::vector<std::string>& command);

  std::mutex mutex_;
  const ChildProcess* child_ = nullptr;
  bool cancelled_ = false;
};

}  // namespace boldloop
