#pragma once

#include <functional>
#include <future>
#include <list>
#include <string>

namespace boldloop {

/// One port's connections, each with its thread. For one thread.
class Connections {
 public:
  Connections(std::size_t limit, std::function<void(int socket)> serve)
      : limit_(limit), serve_(std::move(serve)) {}
  /// Breaks them, and waits for their threads.
  ~Connections();
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  void drop_finished();
  /// If it is full: waits some seconds for one to end.
  void await_room();
  /// Returns whether one more from `peer` fits, if need be in another's place; see TcpListener.
  bool make_room(const std::string& peer);
  /// Takes the socket.
  void add(int socket, const std::string& peer);

 private:
  struct Connection {
    int socket = -1;
    std::string peer;
    bool is_evicted = false;
    std::future<void> served;

    ~Connection();
  };

  void serve_and_hang_up(int socket) const;
  Connection* choose_victim(const std::string& newcomer);

  std::size_t limit_;
  std::function<void(int)> serve_;
  /// Oldest first.
  std::list<Connection> all_;
};

}  // namespace boldloop
