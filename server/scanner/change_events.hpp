#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <vector>

#include "base/files.hpp"

namespace boldloop {

/// The kernel's word on files being written. It comes at once, but only for writes that pass
/// through this machine, so nothing may depend on it.
class ChangeEvents {
 public:
  struct Event {
    Path path;
    /// Closed or renamed into place; otherwise, a writer is at work.
    bool finished = false;
  };

  ChangeEvents();
  ~ChangeEvents();
  ChangeEvents(const ChangeEvents&) = delete;
  ChangeEvents& operator=(const ChangeEvents&) = delete;

  /// Not its subfolders.
  void watch(const Path& folder);
  /// Returns early when there are events, or when `wake` is called.
  void wait(std::chrono::milliseconds longest) const;
  /// Safe from any thread.
  void wake() const;
  std::vector<Event> take();

 private:
  int events_;
  int wakeups_;
  std::map<int, Path> folders_;
};

}  // namespace boldloop
