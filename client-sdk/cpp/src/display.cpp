#include "boldloop/client/display.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "boldloop/client/subscription.hpp"
#include "outbox.hpp"
#include "shown.hpp"

namespace boldloop::client {
namespace {

using Clock = std::chrono::steady_clock;

v1::SubscribeRequest request_for(const v1::RunKey& key) {
  v1::SubscribeRequest request;
  *request.mutable_key() = key;
  return request;
}

}  // namespace

struct Display::State {
  Subscription subscription;
  Outbox outbox;

  std::mutex mutex;
  std::condition_variable_any changed;
  std::optional<v1::RunStarted> started;
  std::optional<v1::Cue> cue;
  std::optional<v1::RunEnded> ended;
  /// By volume number, each with the time at which it came.
  std::deque<std::pair<v1::VolumeUpdate, Clock::time_point>> updates;
  std::optional<std::size_t> last_value;
  std::exception_ptr loss;

  std::jthread receiver;

  void change(const std::function<void()>& edit) {
    const std::lock_guard lock(mutex);
    edit();
    changed.notify_all();
  }

  void take(const v1::DisplayMessage& message) {
    if (message.has_cue()) cue = message.cue();
    if (message.update().feedback().has_value()) last_value = updates.size();
    if (message.has_update()) updates.emplace_back(message.update(), Clock::now());
  }

  void receive() {
    try {
      const v1::RunStarted& run = subscription.started();
      outbox.set_key(run.key());
      change([&] { started = run; });
      while (const auto message = subscription.next_message()) change([&] { take(*message); });
      change([&] { ended = subscription.ended(); });
    } catch (const Error&) {
      change([&] { loss = std::current_exception(); });
    }
  }

  [[nodiscard]] std::optional<Received> received(std::optional<std::size_t> volume) const {
    if (!volume || *volume >= updates.size() || !started) return std::nullopt;
    const auto& [update, time] = updates[*volume];
    const Seconds age = Clock::now() - time;
    const v1::Feedback& feedback = update.feedback();
    // What a late or resumed subscription catches up on is old, however lately it came here.
    const bool is_timely = age.count() + update.age_s() < 2 * started->repetition_time_s();
    return Received{update, age, feedback.has_value() && !feedback.delayed() && is_timely};
  }
};

Display::Display(const Endpoint& endpoint, v1::RunKey key)
    : state_(new State{.subscription = Subscription(endpoint, request_for(key)),
                       .outbox = Outbox(endpoint, std::move(key))}) {
  state_->receiver = std::jthread([own = state_.get()] { own->receive(); });
}

Display::~Display() { state_->subscription.cancel(); }

std::optional<v1::RunStarted> Display::started() const {
  const std::lock_guard lock(state_->mutex);
  return state_->started;
}

std::optional<Display::Received> Display::latest() const {
  const std::lock_guard lock(state_->mutex);
  return state_->received(state_->updates.size() - 1);
}

std::optional<Display::Received> Display::last_value() const {
  const std::lock_guard lock(state_->mutex);
  return state_->received(state_->last_value);
}

std::optional<v1::Cue> Display::cue() const {
  const std::lock_guard lock(state_->mutex);
  return state_->ended ? std::nullopt : state_->cue;
}

std::optional<v1::RunEnded> Display::ended() const {
  const std::lock_guard lock(state_->mutex);
  return state_->ended;
}

void Display::check() const {
  const std::lock_guard lock(state_->mutex);
  if (state_->loss) std::rethrow_exception(state_->loss);
}

std::optional<Display::Received> Display::wait_for(std::uint32_t volume, Seconds timeout) const {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_for(lock, timeout, [&] {
    return volume < state_->updates.size() || state_->ended || state_->loss;
  });
  if (volume >= state_->updates.size() && state_->loss) std::rethrow_exception(state_->loss);
  return state_->received(volume);
}

void Display::trigger() { state_->outbox.add(Outbox::Pulse()); }

void Display::mark(const std::string& condition) {
  v1::Marker marker;
  marker.set_condition(condition);
  state_->outbox.add(std::move(marker));
}

void Display::acknowledge(std::uint32_t volume, double value, const std::string& modality) {
  state_->outbox.add(shown_message(volume, value, modality, std::chrono::system_clock::now()));
}

void Display::flush() { state_->outbox.flush(); }

}  // namespace boldloop::client
