#include "net/http_server.hpp"

#include <utility>

#include <boost/algorithm/string/trim.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "base/address.hpp"
#include "net/socket_stream.hpp"
#include "web/routes.hpp"

namespace boldloop {
namespace {

namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Message = http::request<http::string_body>;

constexpr std::size_t kMostConnections = 256;
constexpr std::size_t kLargestBody = 64 * kMegabyte;
constexpr const char* kContentPolicy =
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'";

/// Whether a browser made the request for a page of another site, which may have had its name
/// pointed at this machine.
bool is_foreign(const Message& message, bool on_loopback) {
  const std::string host(message[http::field::host]);
  const std::string origin(message[http::field::origin]);
  const auto site = message["Sec-Fetch-Site"];
  const bool is_link =
      message.method() == http::verb::get && message["Sec-Fetch-Dest"] == "document";
  const std::string name = host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
  return (on_loopback && !host.empty() && !Address{name}.is_loopback()) ||
         (!origin.empty() && origin != "http://" + host) ||
         ((site == "cross-site" || site == "same-site") && !is_link);
}

web::Request request_of(Message& message) {
  const std::string target(message.target());
  const std::size_t mark = std::min(target.find('?'), target.size());
  web::Request request{.is_post = message.method() == http::verb::post,
                       .path = target.substr(0, mark)};
  if (!target.starts_with('/')) throw Error("the path must start with a slash.");
  if (mark < target.size()) request.add_parameters(target.substr(mark + 1));
  if (boost::trim_left_copy(message.body()).starts_with('{')) {
    request.json = std::move(message.body());
  } else {
    request.add_parameters(message.body());
  }
  return request;
}

bool send(SocketStream& stream, const Message& asked, web::Response answer) {
  http::response<http::string_body> response(static_cast<http::status>(answer.status),
                                             asked.version());
  response.set(http::field::content_type, answer.type);
  response.set(http::field::cache_control, "no-store");
  response.set("Content-Security-Policy", kContentPolicy);
  response.set("Cross-Origin-Resource-Policy", "same-origin");
  response.set("X-Content-Type-Options", "nosniff");
  response.keep_alive(asked.keep_alive());
  response.body() = std::move(answer.body);
  response.prepare_payload();
  if (asked.method() == http::verb::head) response.body().clear();
  SocketStream::Failure failure;
  http::write(stream, response, failure);
  return !failure && response.keep_alive();
}

void serve_stream(SocketStream& stream, const Message& message,
                  const std::function<void(const web::Send&)>& feed) {
  websocket::stream<SocketStream&, /*deflateSupported=*/false> socket(stream);
  SocketStream::Failure failure;
  socket.read_message_max(1024);
  socket.accept(message, failure);
  if (failure) return;
  feed([&](const Json& json) {
    // A stream takes no input, so that can only be its end.
    if (boost::beast::flat_buffer ignored; stream.has_input()) socket.read(ignored, failure);
    if (!failure) socket.write(boost::asio::buffer(json_line(json)), failure);
    return !failure;
  });
}

/// Returns whether the connection goes on.
bool serve_request(SocketStream& stream, Message& message, Registry& registry, bool on_loopback) {
  if (is_foreign(message, on_loopback))
    return send(stream, message, web::failure(403, "pages of other sites cannot use the daemon."));
  web::Request request;
  try {
    request = request_of(message);
  } catch (const Error& error) {
    return send(stream, message, web::failure(400, error.what()));
  }
  const web::Stream feed = web::find_stream(request.path);
  if (feed == nullptr) return send(stream, message, web::answer(registry, request));
  serve_stream(stream, message, [&](const web::Send& push) { feed(registry, request, push); });
  return false;
}

void serve_connection(int socket, Registry& registry, bool on_loopback) {
  SocketStream stream(socket);
  boost::beast::flat_buffer buffer;
  while (true) {
    http::request_parser<http::string_body> parser;
    parser.body_limit(kLargestBody);
    SocketStream::Failure failure;
    http::read(stream, buffer, parser, failure);
    if (failure == http::error::body_limit || failure == http::error::header_limit) {
      send(stream, {},
           web::failure(413, fmt::format("a request has at most 8 kB of headers and {} MB of body.",
                                         kLargestBody / kMegabyte)));
    }
    if (failure || !serve_request(stream, parser.get(), registry, on_loopback)) return;
  }
}

}  // namespace

HttpServer::HttpServer(const std::string& address, Registry& registry)
    : listener_(
          address,
          [&registry, on_loopback = Address::parse(address).is_loopback()](int socket) {
            serve_connection(socket, registry, on_loopback);
          },
          kMostConnections) {}

}  // namespace boldloop
