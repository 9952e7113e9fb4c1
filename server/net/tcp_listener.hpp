#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace boldloop {

struct PortRules {
  /// For messages, such as "gRPC".
  std::string name;
  /// For a protocol that cannot authenticate: unless it is empty, only these IP addresses may
  /// connect, and beyond loopback it must not be.
  std::optional<std::vector<std::string>> peers;
  std::size_t most_connections = 16;
  /// If its senders connect for each volume, a burst waits for room.
  bool takes_bursts = false;
  /// What a connection past the limit is told.
  std::string refusal;
};

/// Gives each connection to `serve` once it has sent something, on its own thread, as a blocking
/// socket whose reads and writes time out after a minute.
///
/// Until then it waits in a Lobby. When the port is full, a newcomer takes the place of the newest
/// connection from a machine that has more than its share. Otherwise it is refused.
class TcpListener {
 public:
  /// Throws a Conflict if the port is taken.
  TcpListener(const std::string& address, const PortRules& rules,
              std::function<void(int socket)> serve);
  /// Breaks the connections, and waits for their threads.
  ~TcpListener();
  TcpListener(const TcpListener&) = delete;
  TcpListener& operator=(const TcpListener&) = delete;

  /// With the port that was taken.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string address_;
};

}  // namespace boldloop
