#include "net/tcp_listener.hpp"

#include <list>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "base/address.hpp"
#include "base/conflict.hpp"
#include "net/connections.hpp"
#include "net/lobby.hpp"
#include "net/refusals.hpp"

namespace boldloop {

namespace ip = boost::asio::ip;
using ip::tcp;

struct TcpListener::State {
  PortRules rules;
  Connections connections;
  Refusals strangers{rules.name + " peers"};
  Refusals surplus{rules.name + " connections"};
  std::vector<ip::address> peers;
  boost::asio::io_context context;
  std::list<tcp::acceptor> acceptors;
  Lobby lobby{std::bind_front(&State::admit, this)};
  std::jthread thread;

  /// On each of the host's addresses that this machine has, as "localhost" may have two.
  int listen(const Address& address) {
    int port = address.port;
    for (const auto& found : tcp::resolver(context).resolve(address.bare_host(), "0")) {
      const tcp::endpoint own(found.endpoint().address(), port);
      const auto is_own = [&](const tcp::acceptor& old) { return old.local_endpoint() == own; };
      if (std::ranges::any_of(acceptors, is_own)) continue;
      try {
        port = acceptors.emplace_back(context, own).local_endpoint().port();
      } catch (const boost::system::system_error& error) {
        if (error.code() != boost::system::errc::address_not_available &&
            error.code() != boost::system::errc::address_family_not_supported)
          throw;
      }
    }
    return port;
  }

  void take(tcp::socket socket) {
    boost::system::error_code gone;
    ip::address from = socket.remote_endpoint(gone).address();
    if (gone) return;
    if (from.is_v6() && from.to_v6().is_v4_mapped())
      from = ip::make_address_v4(ip::v4_mapped, from.to_v6());
    if (!peers.empty() && std::ranges::count(peers, from) == 0) {
      strangers.note(fmt::format("refused {}, which is not among the peers.", from.to_string()));
      return;
    }
    lobby.add(std::move(socket), from.to_string());
  }

  void admit(tcp::socket socket, const std::string& peer) {
    connections.drop_finished();
    if (rules.takes_bursts) connections.await_room();
    if (connections.make_room(peer)) {
      connections.add(socket.release(), peer);
      return;
    }
    surplus.note(fmt::format("refused {}: the {} port has {} connections, which is the limit.",
                             peer, rules.name, rules.most_connections));
    boost::system::error_code gone;
    socket.send(boost::asio::buffer(rules.refusal), MSG_DONTWAIT, gone);
    // With its request unread, closing would reset the connection.
    std::string request(socket.available(gone), '\0');
    socket.receive(boost::asio::buffer(request), 0, gone);
  }

  void accept(tcp::acceptor& acceptor) {
    acceptor.async_accept([&](const boost::system::error_code& failure, tcp::socket socket) {
      accept(acceptor);
      if (failure) throw boost::system::system_error(failure);
      take(std::move(socket));
    });
  }

  void run() {
    while (!context.stopped()) {
      try {
        context.run_for(std::chrono::seconds(1));
      } catch (const std::exception& error) {  // The system is out of files or threads.
        surplus.note(fmt::format("the {} port lost a connection: {}", rules.name, error.what()));
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
      connections.drop_finished();
      lobby.close_overdue();
    }
  }
};

TcpListener::TcpListener(const std::string& address, const PortRules& rules,
                         std::function<void(int)> serve)
    : state_(new State{.rules = rules, .connections{rules.most_connections, std::move(serve)}}) {
  Address bound = Address::parse(address);
  if (rules.peers && rules.peers->empty() && !bound.is_loopback()) {
    throw Error(
        "{} is open to the network, and its protocol has no authentication. Name the machines that "
        "may connect with --peers.",
        address);
  }
  for (const std::string& peer : rules.peers.value_or(std::vector<std::string>())) {
    boost::system::error_code failure;
    state_->peers.push_back(ip::make_address(peer, failure));
    if (failure) throw Error("the peer {:?} is no IP address. Give one such as 192.168.2.1.", peer);
  }
  try {
    bound.port = state_->listen(bound);
  } catch (const boost::system::system_error& error) {
    if (error.code() == boost::system::errc::address_in_use) {
      throw Conflict(
          "cannot listen on {}: the port is taken. Stop the other program, or give another {} "
          "address.",
          address, rules.name);
    }
    throw Error("cannot listen on {}: {}. Give another {} address.", address,
                error.code().message(), rules.name);
  }
  if (state_->acceptors.empty())
    throw Error("cannot listen on {}: the host is not this machine. Give another {} address.",
                address, rules.name);
  address_ = bound.text();
  for (tcp::acceptor& acceptor : state_->acceptors) state_->accept(acceptor);
  state_->thread = std::jthread([this] { state_->run(); });
}

TcpListener::~TcpListener() {
  state_->context.stop();
  state_->thread.join();
}

}  // namespace boldloop
