#include "net/connections.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.hpp"
#include "base/log.hpp"

namespace boldloop {
namespace {

constexpr int kTimeoutS = 60;

void set_options(int socket) {
  const auto set = [socket](int level, int option, auto value) {
    ::setsockopt(socket, level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_RCVTIMEO, timeval{.tv_sec = kTimeoutS});
  set(SOL_SOCKET, SO_SNDTIMEO, timeval{.tv_sec = kTimeoutS});
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // A machine that has vanished is noticed within half a minute, and not two hours.
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 10);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set(IPPROTO_TCP, TCP_KEEPCNT, 4);
}

}  // namespace

Connections::Connection::~Connection() {
  if (served.valid()) served.wait();
  ::close(socket);
}

Connections::~Connections() {
  for (const Connection& open : all_) ::shutdown(open.socket, SHUT_RDWR);
}

void Connections::drop_finished() {
  all_.remove_if([](const Connection& old) {
    return old.served.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
}

void Connections::await_room() {
  constexpr double kPatienceS = 5;
  for (const auto start = Clock::now(); all_.size() >= limit_ && seconds_since(start) < kPatienceS;
       drop_finished())
    all_.front().served.wait_for(std::chrono::milliseconds(1));
}

Connections::Connection* Connections::choose_victim(const std::string& newcomer) {
  std::map<std::string, std::size_t> shares{{newcomer, 1}};
  for (const Connection& one : all_) {
    if (!one.is_evicted) ++shares[one.peer];
  }
  Connection* victim = nullptr;
  std::size_t largest = shares[newcomer] + 1;
  for (Connection& one : all_) {
    if (one.is_evicted || shares[one.peer] < largest) continue;
    largest = shares[one.peer];
    victim = &one;
  }
  return victim;
}

bool Connections::make_room(const std::string& peer) {
  if (std::cmp_less(std::ranges::count(all_, false, &Connection::is_evicted), limit_)) return true;
  // One that is evicted keeps its thread until its call ends.
  Connection* const victim = all_.size() < 2 * limit_ ? choose_victim(peer) : nullptr;
  if (victim == nullptr) return false;
  victim->is_evicted = true;
  ::shutdown(victim->socket, SHUT_RDWR);
  return true;
}

void Connections::add(int socket, const std::string& peer) {
  std::list<Connection> added(1);
  Connection& connection = added.front();
  connection.socket = socket;
  connection.peer = peer;
  connection.served = std::async(std::launch::async, &Connections::serve_and_hang_up, this, socket);
  all_.splice(all_.end(), added);
}

void Connections::serve_and_hang_up(int socket) const {
  set_options(socket);
  try {
    serve_(socket);
  } catch (const std::exception& error) {
    log::error("a connection failed: {}", error.what());
  }
  ::shutdown(socket, SHUT_RDWR);
}

}  // namespace boldloop
