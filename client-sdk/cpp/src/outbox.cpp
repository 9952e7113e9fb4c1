#include "outbox.hpp"

#include <algorithm>
#include <utility>

#include "boldloop/v1/display.grpc.pb.h"

namespace boldloop::client {

using Stub = v1::DisplayService::Stub;
using Seconds = std::chrono::duration<double>;

Outbox::Outbox(const Endpoint& endpoint, v1::RunKey key)
    : connection_(endpoint),
      key_(std::move(key)),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Outbox::set_key(const v1::RunKey& key) {
  const std::lock_guard lock(mutex_);
  key_ = key;
}

void Outbox::add(Content content) {
  constexpr std::size_t kMostReports = 20000;
  const std::lock_guard lock(mutex_);
  if (reports_.size() < kMostReports) {
    reports_.push_back({std::move(content), Clock::now()});
  } else if (!failure_) {
    failure_ = "a report was not sent, since " + std::to_string(kMostReports) +
               " are waiting. Check the daemon and its disk.";
  }
  changed_.notify_all();
}

void Outbox::flush() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return reports_.empty(); });
  if (const auto failure = std::exchange(failure_, std::nullopt)) throw Error(*failure);
}

void Outbox::complain(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = text;
}

std::optional<v1::TriggerResponse> Outbox::send_pulse(Clock::time_point time,
                                                      const v1::RunKey& key) {
  const auto now = Clock::now();
  v1::TriggerRequest request;
  *request.mutable_key() = key;
  request.set_answer_at_once(true);
  request.set_age_s(Seconds(now - time).count());
  auto answer = connection_.attempt(&Stub::Trigger, request);
  if (answer && !trigger_)
    trigger_ =
        now - std::chrono::duration_cast<Clock::duration>(Seconds(answer->since_trigger_s()));
  return answer;
}

std::optional<v1::MarkResponse> Outbox::send_marker(v1::Marker& marker, Clock::time_point time) {
  constexpr Seconds kLate{0.5};
  // Unless this display has sent a pulse, only the daemon knows the time.
  if (trigger_ && !marker.has_since_trigger_s())
    marker.set_since_trigger_s(std::max(Seconds(time - *trigger_).count(), 0.0));
  marker.set_answer_at_once(true);
  auto answer = connection_.attempt(&Stub::Mark, marker);
  if (!answer) return answer;
  if (!marker.has_since_trigger_s() && Clock::now() - time > kLate) {
    complain(
        "marker " + marker.condition() +
        ": it may be recorded more than half a second late. Send the trigger from this display.");
  }
  marker.set_since_trigger_s(answer->since_trigger_s());
  return answer;
}

Outbox::Fate Outbox::send(Report& report, const v1::RunKey& key) {
  const auto fate_of = [&](const auto& answer) {
    if (!answer) return Fate::reconnected;
    report.key = answer->key();
    return answer->is_pending() ? Fate::pending : Fate::done;
  };
  if (auto* const marker = std::get_if<v1::Marker>(&report.content)) {
    *marker->mutable_key() = key;
    return fate_of(send_marker(*marker, report.time));
  }
  if (auto* const shown = std::get_if<v1::Shown>(&report.content)) {
    *shown->mutable_key() = key;
    return connection_.attempt(&Stub::Acknowledge, *shown) ? Fate::done : Fate::reconnected;
  }
  return fate_of(send_pulse(report.time, key));
}

Outbox::Fate Outbox::deliver(Report& report, const v1::RunKey& key) {
  try {
    return send(report, key);
  } catch (const Unreachable& loss) {
    complain(loss.what());
    return Fate::lost;
  } catch (const Error& refusal) {
    // One that has acted is refused only because its run is over, which later pulses may outlast.
    const bool is_later_pulse = trigger_ && std::holds_alternative<Pulse>(report.content);
    if (!report.key && !is_later_pulse) complain(refusal.what());
    return Fate::done;
  }
}

// Each round starts from the oldest, since a crash may have lost what was pending.
void Outbox::work(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kRepeatAfter{100};
  std::unique_lock lock(mutex_);
  std::size_t next = 0;
  while (changed_.wait(lock, stop, [&] { return !reports_.empty(); }) && !stop.stop_requested()) {
    if (next == reports_.size()) {
      changed_.wait_for(lock, stop, kRepeatAfter, [&] { return next < reports_.size(); });
      next = 0;
    }
    Report report = reports_[next];
    const v1::RunKey key = report.key.value_or(key_);
    lock.unlock();
    const Fate fate = deliver(report, key);
    lock.lock();
    if (fate == Fate::lost) reports_.clear();
    if (fate == Fate::done) reports_.erase(reports_.begin() + static_cast<std::ptrdiff_t>(next));
    if (fate == Fate::pending) reports_[next++] = std::move(report);
    if (fate == Fate::reconnected || reports_.empty()) next = 0;
    changed_.notify_all();
  }
}

}  // namespace boldloop::client
