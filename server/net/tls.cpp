#include "net/tls.hpp"

#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/error.hpp"

namespace boldloop {

std::shared_ptr<SSL_CTX> make_tls_context(const Credentials& credentials) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) != 1 ||
      SSL_CTX_use_certificate_chain_file(context.get(), credentials.certificate_file().c_str()) !=
          1 ||
      SSL_CTX_use_PrivateKey_file(context.get(), credentials.key_file().c_str(),
                                  SSL_FILETYPE_PEM) != 1) {
    throw Error(
        "{}: it is no certificate in PEM for the key beside it. Make both anew with `boldloop "
        "credentials`.",
        credentials.certificate_file().string());
  }
  return context;
}

int days_left(SSL_CTX& context) {
  int days = 0;
  int seconds = 0;
  ASN1_TIME_diff(&days, &seconds, nullptr, X509_get0_notAfter(SSL_CTX_get0_certificate(&context)));
  return seconds < 0 ? days - 1 : days;
}

Channel::Channel(int socket, SSL_CTX* context)
    : socket_(socket), tls_(context != nullptr ? SSL_new(context) : nullptr, SSL_free) {
  if (context == nullptr) return;
  if (!tls_ || SSL_set_fd(tls_.get(), socket) != 1)
    throw Error("OpenSSL could not take the connection.");
  SSL_set_accept_state(tls_.get());
}

bool Channel::has_input() const {
  pollfd wanted{.fd = socket_, .events = POLLIN};
  return ::poll(&wanted, 1, 0) > 0;
}

std::size_t Channel::read(std::span<char> bytes) {
  const auto size = static_cast<int>(std::min(bytes.size(), kMegabyte));
  return std::max<ssize_t>(
      tls_ ? SSL_read(tls_.get(), bytes.data(), size) : ::recv(socket_, bytes.data(), size, 0), 0);
}

std::size_t Channel::write(std::span<const char> bytes) {
  const auto size = static_cast<int>(std::min(bytes.size(), kMegabyte));
  return std::max<ssize_t>(tls_ ? SSL_write(tls_.get(), bytes.data(), size)
                                : ::send(socket_, bytes.data(), size, MSG_NOSIGNAL),
                           0);
}

}  // namespace boldloop
