#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "base/clock.hpp"

namespace boldloop {

/// A queue between threads, bounded by the bytes that its items hold. An empty queue admits an item
/// of any size, and every item counts for at least a kilobyte.
template <typename Item>
class BoundedQueue {
 public:
  explicit BoundedQueue(std::size_t capacity_bytes) : capacity_(capacity_bytes) {}

  /// Waits for room until `deadline`. Takes the item unless there is none or the queue is closed.
  bool push(Item& item, std::size_t bytes, Clock::time_point deadline = Clock::time_point::max()) {
    bytes = std::max<std::size_t>(bytes, 1024);
    std::unique_lock lock(mutex_);
    const auto fits = [&] { return closed_ || items_.empty() || bytes_ + bytes <= capacity_; };
    if (!room_.wait_until(lock, deadline, fits) || closed_) return false;
    items_.emplace_back(std::move(item), bytes);
    bytes_ += bytes;
    lock.unlock();
    filled_.notify_one();
    return true;
  }

  /// Nothing at the deadline, or once the queue is closed and drained.
  std::optional<Item> pop(Clock::time_point deadline = Clock::time_point::max()) {
    std::unique_lock lock(mutex_);
    filled_.wait_until(lock, deadline, [&] { return closed_ || !items_.empty(); });
    if (items_.empty()) return std::nullopt;
    auto [item, bytes] = std::move(items_.front());
    items_.pop_front();
    bytes_ -= bytes;
    room_.notify_all();
    return std::move(item);
  }

  void wait_until_below(std::size_t bytes, Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    room_.wait_until(lock, deadline, [&] { return closed_ || bytes_ < bytes; });
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    room_.notify_all();
    filled_.notify_all();
  }

  [[nodiscard]] bool empty() const {
    const std::lock_guard lock(mutex_);
    return items_.empty();
  }

  [[nodiscard]] bool drained() const {
    const std::lock_guard lock(mutex_);
    return closed_ && items_.empty();
  }

 private:
  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable filled_;
  std::deque<std::pair<Item, std::size_t>> items_;
  std::size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace boldloop
