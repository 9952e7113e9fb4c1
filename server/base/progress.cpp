#include "base/progress.hpp"

#include "base/log.hpp"

namespace boldloop {

Progress::Progress(std::string task, std::size_t total) : task_(std::move(task)), total_(total) {
  log::info("{}", task_);
}

void Progress::advance() {
  constexpr double kIntervalS = 2;
  const std::scoped_lock lock(mutex_);
  ++done_;
  if (done_ >= total_ || seconds_since(reported_) < kIntervalS) return;
  reported_ = Clock::now();
  log::info("{}: {}%", task_, 100 * done_ / total_);
}

}  // namespace boldloop
