#pragma once

#include "net/credentials.hpp"
#include "net/tcp_listener.hpp"
#include "session/registry.hpp"

namespace boldloop {

/// The screens, their WebSockets and the JSON API, with a thread for each connection. Close the
/// registry before it goes, so that no call is left waiting.
class HttpServer {
 public:
  /// With `credentials`, which must outlive it, there is TLS and every call needs its role's token.
  HttpServer(const std::string& address, Registry& registry, const Credentials* credentials);

  /// With the port that was taken.
  [[nodiscard]] const std::string& address() const { return listener_.address(); }

 private:
  TcpListener listener_;
};

}  // namespace boldloop
