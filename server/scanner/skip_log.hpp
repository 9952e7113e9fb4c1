#pragma once

#include <mutex>
#include <set>
#include <string>

#include "base/log.hpp"

namespace boldloop {

/// Says once for each reason what was skipped. Safe from any thread.
class SkipLog {
 public:
  void operator()(const std::string& reason) {
    constexpr std::size_t kRemembered = 10000;
    const std::lock_guard lock(mutex_);
    if (said_.size() == kRemembered) said_.clear();
    if (said_.insert(reason).second) log::info("skipped {}", reason);
  }

 private:
  std::mutex mutex_;
  std::set<std::string> said_;
};

}  // namespace boldloop
