#include "connection.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

namespace boldloop::client {

namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(*-mt-unsafe): we set none.
  return value != nullptr ? value : "";
}

std::string text_of(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf()))
    throw Error(path + ": it is empty, or cannot be read. Check the path.");
  return text.str();
}

std::shared_ptr<grpc::ChannelCredentials> security_of(const Endpoint& endpoint) {
  const std::string ca_file =
      endpoint.ca_file.empty() ? variable("BOLDLOOP_CA_FILE") : endpoint.ca_file;
  std::string token;
  std::istringstream(endpoint.token_file.empty() ? variable("BOLDLOOP_TOKEN")
                                                 : text_of(endpoint.token_file)) >>
      token;
  if (ca_file.empty() && !token.empty())
    throw Error(
        "a token needs TLS, or anyone could read it. Give the daemon's certificate as --ca-file.");
  if (ca_file.empty()) return grpc::InsecureChannelCredentials();
  return grpc::CompositeChannelCredentials(
      grpc::SslCredentials({.pem_root_certs = text_of(ca_file)}),
      grpc::AccessTokenCredentials(token));
}

}  // namespace

Connection::Connection(Endpoint endpoint) : endpoint_(std::move(endpoint)) {
  grpc::ChannelArguments arguments;
  // Brain images must not follow an http_proxy variable to some other host.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // A connection that has died in silence is given up within 8 s. Less would fail a program that
  // is busy elsewhere, since gRPC then looks for answers only every 5 s.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 2000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 6000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  channel_ = grpc::CreateCustomChannel(endpoint_.address, security_of(endpoint_), arguments);
  if (!channel_->WaitForConnected(std::chrono::system_clock::now() + endpoint_.connect_timeout)) {
    throw Unreachable(
        endpoint_.address +
        ": no daemon answers. Start `boldloop serve`, or check the HOST:PORT and, if it "
        "has credentials, that --ca-file is its own certificate.");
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
  throw Unreachable(endpoint_.address + ": the daemon went away and did not return. See its log.");
}

}  // namespace boldloop::client
