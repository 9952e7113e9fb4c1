#pragma once

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/error.hpp>
#include <boost/beast/core/role.hpp>
#include <poll.h>
#include <sys/socket.h>

namespace boldloop {

/// A blocking socket as Beast's synchronous calls take it. Asio's own would ignore its timeouts.
class SocketStream {
 public:
  using executor_type = boost::asio::io_context::executor_type;  // NOLINT(*-identifier-naming)
  using Failure = boost::beast::error_code;

  explicit SocketStream(int socket) : socket_(socket) {}

  executor_type get_executor() { return context_.get_executor(); }
  [[nodiscard]] bool has_input() const {
    pollfd wanted{.fd = socket_, .events = POLLIN};
    return ::poll(&wanted, 1, 0) > 0;
  }

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, Failure& failure) {
    return transfer(buffers, failure,
                    [this](auto part) { return ::recv(socket_, part.data(), part.size(), 0); });
  }
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, Failure& failure) {
    // In one piece, or each of a header's lines would be a packet.
    std::string joined(std::min<std::size_t>(boost::asio::buffer_size(buffers), 1U << 16U), '\0');
    boost::asio::buffer_copy(boost::asio::buffer(joined), buffers);
    return transfer(boost::asio::buffer(joined), failure, [this](auto part) {
      return ::send(socket_, part.data(), part.size(), MSG_NOSIGNAL);
    });
  }
  /// Beast requires that these be declared, and never calls them.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);

 private:
  template <typename Buffers, typename Call>
  static std::size_t transfer(const Buffers& buffers, Failure& failure, Call call) {
    failure = {};
    for (const auto part : boost::beast::buffers_range_ref(buffers)) {
      if (part.size() == 0) continue;
      const ssize_t count = call(part);
      if (count > 0) return count;
      failure = boost::asio::error::eof;
      break;
    }
    return 0;
  }

  int socket_;
  boost::asio::io_context context_;
};

/// The listener closes the socket.
inline void teardown(boost::beast::role_type /*role*/, SocketStream& /*stream*/,
                     SocketStream::Failure& failure) {
  failure = {};
}

}  // namespace boldloop
