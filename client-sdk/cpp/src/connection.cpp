#include "connection.hpp"

#include <thread>

#include <grpcpp/create_channel.h>

namespace boldloop::client {

Connection::Connection(Endpoint endpoint) : endpoint_(std::move(endpoint)) {
  grpc::ChannelArguments arguments;
  // Brain images must not follow an http_proxy variable to some other host.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  channel_ =
      grpc::CreateCustomChannel(endpoint_.address, grpc::InsecureChannelCredentials(), arguments);
  if (!channel_->WaitForConnected(std::chrono::system_clock::now() + endpoint_.connect_timeout)) {
    throw Error(endpoint_.address +
                ": no daemon answers. Start `boldloop serve`, or check the HOST:PORT.");
  }
}

void require_daemon(const Endpoint& endpoint) { const Connection trial(endpoint); }

void Connection::check(const grpc::Status& status) const {
  if (!status.ok()) throw Error(endpoint_.address + ": " + status.error_message());
}

void Connection::recover_from(const grpc::Status& status) const {
  const grpc::StatusCode code = status.error_code();
  if (code != grpc::StatusCode::UNAVAILABLE && code != grpc::StatusCode::CANCELLED &&
      code != grpc::StatusCode::DEADLINE_EXCEEDED)
    check(status);
  constexpr std::chrono::milliseconds kStep{50};
  const auto end = std::chrono::steady_clock::now() + endpoint_.reconnect_timeout;
  while (!cancelled_ && std::chrono::steady_clock::now() < end) {
    std::this_thread::sleep_for(kStep);  // Never spin on a closing daemon.
    if (channel_->WaitForConnected(std::chrono::system_clock::now() + kStep)) return;
  }
  throw Error(endpoint_.address + ": the daemon went away and did not return. See its log.");
}

}  // namespace boldloop::client
