#pragma once

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/error.hpp>
#include <boost/beast/core/role.hpp>

#include "net/tls.hpp"

namespace boldloop {

/// A blocking socket as Beast's synchronous calls take it. Asio's own would ignore its timeouts.
class SocketStream {
 public:
  using executor_type = boost::asio::io_context::executor_type;  // NOLINT(*-identifier-naming)
  using Failure = boost::beast::error_code;

  explicit SocketStream(Channel channel) : channel_(std::move(channel)) {}

  executor_type get_executor() { return context_.get_executor(); }
  [[nodiscard]] bool has_input() const { return channel_.has_input(); }

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, Failure& failure) {
    failure = {};
    for (const boost::asio::mutable_buffer part : boost::beast::buffers_range_ref(buffers)) {
      if (part.size() > 0)
        return checked(channel_.read({static_cast<char*>(part.data()), part.size()}), failure);
    }
    return 0;
  }
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, Failure& failure) {
    // In one piece, or each of a header's lines would be a packet.
    std::string joined(std::min<std::size_t>(boost::asio::buffer_size(buffers), 1U << 16U), '\0');
    boost::asio::buffer_copy(boost::asio::buffer(joined), buffers);
    failure = {};
    return joined.empty() ? 0 : checked(channel_.write(joined), failure);
  }
  /// Beast requires that these be declared, and never calls them.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);

 private:
  static std::size_t checked(std::size_t count, Failure& failure) {
    if (count == 0) failure = boost::asio::error::eof;
    return count;
  }

  Channel channel_;
  boost::asio::io_context context_;
};

/// The listener closes the socket.
inline void teardown(boost::beast::role_type /*role*/, SocketStream& /*stream*/,
                     SocketStream::Failure& failure) {
  failure = {};
}

}  // namespace boldloop
