#pragma once

#include <memory>
#include <optional>

#include "boldloop/client/endpoint.hpp"
#include "boldloop/v1/display.pb.h"

namespace boldloop::client {

/// The display's side of one run. After a broken connection it resumes where it was, so no update
/// is lost or doubled. Use it from one thread. Calls throw Error.
class Subscription {
 public:
  /// By default, the run being sent now or else the next. No run that starts after this returns
  /// is missed.
  explicit Subscription(const Endpoint& endpoint, v1::SubscribeRequest request = {});
  ~Subscription();
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;

  /// Waits for the run to start.
  const v1::RunStarted& started();
  /// Waits for the next volume's update. Nothing once the run has ended.
  std::optional<v1::VolumeUpdate> next();
  /// The same, but it may be a study's cue as well as an update.
  std::optional<v1::DisplayMessage> next_message();
  /// Valid once `next` has returned nothing.
  [[nodiscard]] const v1::RunEnded& ended() const;

  /// From any thread: makes the call that waits throw, and all later ones.
  void cancel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace boldloop::client
