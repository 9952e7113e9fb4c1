#include "net/http_server.hpp"

#include <regex>
#include <utility>

#include <boost/algorithm/string/trim.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "base/address.hpp"
#include "net/seats.hpp"
#include "net/socket_stream.hpp"
#include "web/routes.hpp"

namespace boldloop {
namespace {

namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Message = http::request<http::string_body>;

constexpr std::size_t kMostConnections = 256;
constexpr std::size_t kUsualBody = 65536;
constexpr std::size_t kLargestBody = 64 * kMegabyte;
constexpr const char* kContentPolicy =
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'";

struct Site {
  Registry* registry = nullptr;
  const Credentials* credentials = nullptr;
  std::shared_ptr<ssl_ctx_st> tls;
  std::shared_ptr<Seats> uploads = std::make_shared<Seats>("model uploads", 2);
};

/// Whether a browser made the request for a page of another site. Without TLS, that site may have
/// had its name pointed at this machine.
bool is_foreign(const Message& message, bool has_tls) {
  const std::string host(message[http::field::host]);
  const std::string origin(message[http::field::origin]);
  const auto site = message["Sec-Fetch-Site"];
  const bool is_link =
      message.method() == http::verb::get && message["Sec-Fetch-Dest"] == "document";
  const std::string name = host.ends_with(']') ? host : host.substr(0, host.rfind(':'));
  return (!has_tls && !host.empty() && !Address{name}.is_loopback()) ||
         (!origin.empty() && origin != (has_tls ? "https://" : "http://") + host) ||
         ((site == "cross-site" || site == "same-site") && !is_link);
}

/// What to answer in place of the page: a refusal, or the same page once a browser has put its
/// token in a cookie. Nothing if the request may go on.
std::optional<web::Response> check_token(const Message& message, const web::Request& request,
                                         const Credentials& credentials) {
  const web::Caller caller = web::caller_of(request.path);
  if (caller == web::Caller::anybody) return std::nullopt;
  const Role needed = caller == web::Caller::display ? Role::display : Role::operator_console;
  const std::string cookie =
      fmt::format("__Host-boldloop-{}", kRoleNames[static_cast<int>(needed)]);
  std::string token = request.text("token");
  const bool is_login =
      !token.empty() && !request.is_post && (request.path == "/" || request.path == "/display");
  if (token.empty()) token = message[http::field::authorization].to_string();
  const std::string cookies = ';' + message[http::field::cookie].to_string();
  for (const auto& [name, value] : http::param_list(cookies)) {
    if (token.empty() && name == cookie) token = value.to_string();
  }
  const std::optional<Role> held = credentials.role_of(token);
  if (held != needed && !(held && caller == web::Caller::any_role)) {
    return web::failure(
        request.text("errors") == "200" ? 200
        : held                          ? 403
                                        : 401,
        caller == web::Caller::any_role
            ? "this needs a token, of any role."
            : denial(held, needed) + " In a browser, add ?token=TOKEN to the address once.");
  }
  if (!is_login) return std::nullopt;
  static const std::regex given("token=[^&]*&?|&token=[^&]*");
  return web::Response{
      .status = 303,
      .headers = {{"Location", std::regex_replace(message.target().to_string(), given, "")},
                  {"Set-Cookie",
                   fmt::format("{}={}; Path=/; Max-Age=31536000; Secure; HttpOnly; SameSite=Strict",
                               cookie, token)}}};
}

/// As far as the header has it.
web::Request request_of(const Message& message) {
  const std::string target(message.target());
  const std::size_t mark = std::min(target.find('?'), target.size());
  web::Request request{.is_post = message.method() == http::verb::post,
                       .path = target.substr(0, mark)};
  if (!target.starts_with('/')) throw Error("the path must start with a slash.");
  if (mark < target.size()) request.add_parameters(target.substr(mark + 1));
  return request;
}

void add_body(std::string body, web::Request& request) {
  if (boost::trim_left_copy(body).starts_with('{')) {
    request.json = std::move(body);
  } else {
    request.add_parameters(body);
  }
}

bool send(SocketStream& stream, const Message& asked, web::Response answer) {
  http::response<http::string_body> response(static_cast<http::status>(answer.status),
                                             asked.version());
  response.set(http::field::content_type, answer.type);
  response.set(http::field::cache_control, "no-store");
  response.set("Content-Security-Policy", kContentPolicy);
  response.set("Cross-Origin-Resource-Policy", "same-origin");
  response.set("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : answer.headers) response.set(name, value);
  response.keep_alive(asked.keep_alive());
  response.body() = std::move(answer.body);
  response.prepare_payload();
  if (asked.method() == http::verb::head) response.body().clear();
  SocketStream::Failure failure;
  http::write(stream, response, failure);
  return !failure && response.keep_alive();
}

/// For a request that was not read to its end.
void send_last(SocketStream& stream, web::Response answer) {
  Message asked;
  asked.keep_alive(false);
  send(stream, asked, std::move(answer));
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

/// What to answer in place of the page, if anything.
std::optional<web::Response> check_access(const Message& message, const web::Request& request,
                                          const Site& site) {
  if (is_foreign(message, site.tls != nullptr))
    return web::failure(403, "pages of other sites cannot use the daemon.");
  if (site.credentials == nullptr) return std::nullopt;
  return check_token(message, request, *site.credentials);
}

/// Returns whether the connection goes on.
bool serve_request(SocketStream& stream, boost::beast::flat_buffer& buffer, int socket,
                   const Site& site) {
  http::request_parser<http::string_body> parser;
  parser.body_limit(kLargestBody);
  SocketStream::Failure failure;
  http::read_header(stream, buffer, parser, failure);
  Message& message = parser.get();
  web::Request request = failure ? web::Request() : request_of(message);
  std::shared_ptr<void> upload;
  if (!failure && (parser.chunked() || parser.content_length().value_or(0) > kUsualBody)) {
    // Only a model file is large, and nobody but the operator gets memory for one.
    if (request.path != "/api/v1/use_source") {
      failure = http::error::body_limit;
    } else if (auto refusal = check_access(message, request, site)) {
      send_last(stream, std::move(*refusal));
      return false;
    } else {
      upload = site.uploads->take(std::to_string(socket));
    }
  }
  if (!failure) http::read(stream, buffer, parser, failure);
  if (failure == http::error::body_limit || failure == http::error::header_limit) {
    send_last(stream,
              web::failure(413, fmt::format("a request has at most 8 kB of headers, and a stated "
                                            "length of 64 kB, or {} MB with a model.",
                                            kLargestBody / kMegabyte)));
  }
  if (failure) return false;
  add_body(std::move(message.body()), request);
  if (auto instead = check_access(message, request, site))
    return send(stream, message, std::move(*instead));
  const web::Stream feed = web::find_stream(request.path);
  if (feed == nullptr) return send(stream, message, web::answer(*site.registry, request));
  serve_stream(stream, message,
               [&](const web::Send& push) { feed(*site.registry, request, push); });
  return false;
}

void serve_connection(int socket, const Site& site) {
  SocketStream stream(Channel(socket, site.tls.get()));
  try {
    for (boost::beast::flat_buffer buffer; serve_request(stream, buffer, socket, site);) continue;
  } catch (const Overload& error) {
    send_last(stream, web::failure(503, error.what()));
  } catch (const Error& error) {
    send_last(stream, web::failure(400, error.what()));
  }
}

PortRules http_port(bool has_tls) {
  const std::string body =
      web::failure(503, fmt::format("{} connections are the limit.", kMostConnections)).body;
  const std::string refusal = fmt::format(
      "HTTP/1.0 503 Service Unavailable\r\nContent-Type: application/json\r\n"
      "Content-Length: {}\r\n\r\n{}",
      body.size(), body);
  return {.name = "HTTP", .most_connections = kMostConnections, .refusal = has_tls ? "" : refusal};
}

Site site_for(const std::string& address, Registry& registry, const Credentials* credentials) {
  require_protection(address, credentials);
  return {&registry, credentials,
          credentials != nullptr ? make_tls_context(*credentials) : nullptr};
}

}  // namespace

HttpServer::HttpServer(const std::string& address, Registry& registry,
                       const Credentials* credentials)
    : listener_(address, http_port(credentials != nullptr),
                [site = site_for(address, registry, credentials)](int socket) {
                  serve_connection(socket, site);
                }) {}

}  // namespace boldloop
