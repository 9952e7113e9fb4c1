#pragma once

#include <cstddef>
#include <mutex>
#include <string>

#include "base/clock.hpp"

namespace boldloop {

/// Reports long work on standard error: a line at the start, then one every two seconds.
class Progress {
 public:
  Progress(std::string task, std::size_t total);

  /// Counts one finished step. Safe from any thread.
  void advance();

 private:
  std::string task_;
  std::size_t total_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  Clock::time_point reported_ = Clock::now();
};

}  // namespace boldloop
