#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <boost/asio/ip/tcp.hpp>

#include "base/clock.hpp"

namespace boldloop {

/// Holds a port's connections until they have sent something. Here they have no thread and no
/// part in the port's limit, so silent ones delay nobody. For the thread that runs their sockets.
class Lobby {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  /// Gets a blocking socket, of which nothing has been read.
  using Admit = std::function<void(Socket socket, const std::string& peer)>;

  explicit Lobby(Admit admit) : admit_(std::move(admit)) {}

  /// If it is full, closes the oldest of the machine that has the most.
  void add(Socket socket, const std::string& peer) {
    if (guests_.size() == kPlaces) close_one();
    const auto guest = guests_.emplace_back(new Guest{.socket = std::move(socket), .peer = peer});
    guest->socket.async_receive(
        boost::asio::buffer(&guest->first_byte, 1), Socket::message_peek,
        [this, guest](const boost::system::error_code& failure, std::size_t /*count*/) {
          if (guests_.remove(guest) == 0 || failure) return;
          guest->socket.native_non_blocking(false);
          admit_(std::move(guest->socket), guest->peer);
        });
  }

  void close_overdue() {
    while (!guests_.empty() && seconds_since(guests_.front()->opened) > kPatienceS)
      close(guests_.begin());
  }

 private:
  static constexpr std::size_t kPlaces = 128;
  static constexpr double kPatienceS = 60;

  struct Guest {
    Socket socket;
    std::string peer;
    Clock::time_point opened = Clock::now();
    char first_byte = 0;
  };
  using Guests = std::list<std::shared_ptr<Guest>>;

  void close(Guests::iterator guest) {
    (*guest)->socket.close();
    guests_.erase(guest);
  }

  void close_one() {
    std::map<std::string, int> shares;
    for (const auto& guest : guests_) ++shares[guest->peer];
    close(std::ranges::max_element(guests_, {},
                                   [&](const auto& guest) { return shares[guest->peer]; }));
  }

  Admit admit_;
  /// Oldest first.
  Guests guests_;
};

}  // namespace boldloop
