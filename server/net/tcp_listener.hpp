#pragma once

#include <functional>
#include <memory>
#include <string>

namespace boldloop {

/// Gives each connection to `serve`, on its own thread, as a blocking socket whose reads and writes
/// time out after a minute. Connections beyond `limit` are closed at once.
class TcpListener {
 public:
  TcpListener(const std::string& address, std::function<void(int socket)> serve,
              std::size_t limit = 16);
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
