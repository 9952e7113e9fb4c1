#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace boldloop {

/// Gives each connection to `serve`, on its own thread, as a blocking socket whose reads and writes
/// time out after a minute. Connections beyond `limit` are closed at once.
class TcpListener {
 public:
  /// For a protocol that cannot authenticate, give `peers`: unless it is empty, only these IP
  /// addresses may connect, and beyond loopback it must not be.
  TcpListener(const std::string& address, std::function<void(int socket)> serve,
              const std::optional<std::vector<std::string>>& peers, std::size_t limit = 16);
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
