#include "boldloop/client/subscription.hpp"

#include <mutex>
#include <utility>

#include "boldloop/v1/display.grpc.pb.h"
#include "connection.hpp"

namespace boldloop::client {

struct Subscription::State {
  Connection connection;
  /// Kept up to date, so that calling with it again resumes.
  v1::SubscribeRequest request;
  std::unique_ptr<grpc::ClientContext> context;
  std::unique_ptr<grpc::ClientReader<v1::DisplayMessage>> reader;
  v1::RunStarted started;
  v1::RunEnded ended;
  std::mutex cancelling;

  void subscribe() {
    reader.reset();
    {
      const std::lock_guard lock(cancelling);
      context = std::make_unique<grpc::ClientContext>();
      if (connection.is_cancelled()) context->TryCancel();
    }
    reader = v1::DisplayService::Stub(connection.channel()).Subscribe(context.get(), request);
    reader->WaitForInitialMetadata();
  }

  v1::DisplayMessage read() {
    v1::DisplayMessage message;
    if (!reader) subscribe();
    while (!reader->Read(&message)) {
      const grpc::Status status = std::exchange(reader, nullptr)->Finish();
      connection.recover_from(status);
      subscribe();
    }
    if (message.has_started()) {
      started = message.started();
      *request.mutable_key() = started.key();
    }
    if (message.has_update()) request.set_from_volume(message.update().volume() + 1);
    if (message.has_ended()) ended = message.ended();
    return message;
  }
};

Subscription::Subscription(const Endpoint& endpoint, v1::SubscribeRequest request)
    : state_(new State{.connection = Connection(endpoint), .request = std::move(request)}) {
  state_->subscribe();
}

Subscription::~Subscription() { cancel(); }

void Subscription::cancel() {
  const std::lock_guard lock(state_->cancelling);
  state_->connection.cancel();
  state_->context->TryCancel();
}

const v1::RunStarted& Subscription::started() {
  while (!state_->started.has_key()) state_->read();
  return state_->started;
}

std::optional<v1::DisplayMessage> Subscription::next_message() {
  while (state_->ended.outcome() == v1::RUN_OUTCOME_UNSPECIFIED) {
    v1::DisplayMessage message = state_->read();
    if (message.has_update() || message.has_cue()) return message;
  }
  return std::nullopt;
}

std::optional<v1::VolumeUpdate> Subscription::next() {
  while (auto message = next_message()) {
    if (message->has_update()) return std::move(*message->mutable_update());
  }
  return std::nullopt;
}

const v1::RunEnded& Subscription::ended() const { return state_->ended; }

}  // namespace boldloop::client
