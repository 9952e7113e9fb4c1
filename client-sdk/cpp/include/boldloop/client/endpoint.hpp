#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

namespace boldloop::client {

/// Where the daemon is, and how long to wait for it.
struct Endpoint {
  std::string address = "127.0.0.1:50051";
  /// For the first connection.
  std::chrono::seconds connect_timeout{5};
  /// After a connection broke.
  std::chrono::seconds reconnect_timeout{60};
  /// For a daemon with credentials: its certificate, and a file with this role's token. If empty,
  /// the variables BOLDLOOP_CA_FILE and BOLDLOOP_TOKEN (the token itself) stand in.
  std::string ca_file;
  std::string token_file;
};

/// The daemon could not be reached, or refused a call. The message says why.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The daemon is not there, as opposed to refusing a call.
class Unreachable : public Error {
 public:
  using Error::Error;
};

/// Throws Error unless something answers there.
void require_daemon(const Endpoint& endpoint);

}  // namespace boldloop::client
