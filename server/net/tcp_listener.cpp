#include "net/tcp_listener.hpp"

#include <future>
#include <list>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/log.hpp"

namespace boldloop {

using boost::asio::ip::tcp;

struct TcpListener::State {
  struct Connection {
    tcp::socket socket;
    std::future<void> served;
  };

  std::function<void(int)> serve;
  std::size_t limit = 0;
  std::vector<boost::asio::ip::address> peers;
  boost::asio::ip::address last_stranger;
  boost::asio::io_context context;
  tcp::acceptor acceptor{context};
  std::list<Connection> connections;
  std::jthread thread;

  void serve_and_hang_up(int socket) const {
    constexpr timeval kTimeout{.tv_sec = 60};
    constexpr int kOn = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &kTimeout, sizeof kTimeout);
    ::setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &kTimeout, sizeof kTimeout);
    ::setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &kOn, sizeof kOn);
    ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);
    try {
      serve(socket);
    } catch (const std::exception& error) {
      log::error("a connection failed: {}", error.what());
    }
    ::shutdown(socket, SHUT_RDWR);
  }

  bool admits(const tcp::socket& socket) {
    namespace ip = boost::asio::ip;
    boost::system::error_code gone;
    ip::address from = socket.remote_endpoint(gone).address();
    if (from.is_v6() && from.to_v6().is_v4_mapped())
      from = ip::make_address_v4(ip::v4_mapped, from.to_v6());
    if (peers.empty() || std::ranges::count(peers, from) > 0) return true;
    if (std::exchange(last_stranger, from) != from)
      log::warning("refused {}, which is not among the peers.", from.to_string());
    return false;
  }

  void take(tcp::socket socket) {
    if (!admits(socket)) return;
    const auto drop_finished = [this](std::chrono::microseconds patience) {
      connections.remove_if([&](const Connection& old) {
        return old.served.wait_for(patience) == std::future_status::ready;
      });
    };
    drop_finished({});
    // A burst of one connection for each volume must not lose any.
    constexpr std::chrono::microseconds kPatience{1'600'000};
    if (connections.size() == limit) drop_finished(kPatience / limit);
    if (connections.size() == limit) {
      log::warning("a connection was refused: {} are open.", limit);
      return;
    }
    const int handle = socket.native_handle();
    connections.push_back({std::move(socket), std::async(std::launch::async,
                                                         &State::serve_and_hang_up, this, handle)});
  }

  void accept() {
    acceptor.async_accept([this](const boost::system::error_code& failure, tcp::socket socket) {
      if (failure) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      } else {
        take(std::move(socket));
      }
      accept();
    });
  }
};

TcpListener::TcpListener(const std::string& address, std::function<void(int)> serve,
                         const std::optional<std::vector<std::string>>& peers, std::size_t limit)
    : state_(new State{.serve = std::move(serve), .limit = limit}) {
  Address bound = Address::parse(address);
  if (peers && peers->empty() && !bound.is_loopback()) {
    throw Error(
        "{} is open to the network, and its protocol has no authentication. Name the machines that "
        "may connect with --peers.",
        address);
  }
  for (const std::string& peer : peers.value_or(std::vector<std::string>())) {
    boost::system::error_code failure;
    state_->peers.push_back(boost::asio::ip::make_address(peer, failure));
    if (failure) throw Error("the peer {:?} is no IP address. Give one such as 192.168.2.1.", peer);
  }
  try {
    const auto found =
        tcp::resolver(state_->context).resolve(bound.bare_host(), std::to_string(bound.port));
    state_->acceptor = tcp::acceptor(state_->context, found.begin()->endpoint());
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on {}: {}. Give another address.", address, error.code().message());
  }
  bound.port = state_->acceptor.local_endpoint().port();

  address_ = bound.text();
  state_->accept();
  state_->thread = std::jthread([this] { state_->context.run(); });
}

TcpListener::~TcpListener() {
  state_->context.stop();
  state_->thread.join();
  for (State::Connection& open : state_->connections)
    ::shutdown(open.socket.native_handle(), SHUT_RDWR);
}

}  // namespace boldloop
