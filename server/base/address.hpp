#pragma once

#include <string>

namespace boldloop {

/// Where one of the daemon's ports listens.
struct Address {
  std::string host;
  int port = 0;

  /// From HOST:PORT.
  static Address parse(const std::string& text);
  [[nodiscard]] std::string text() const;
  /// Without the brackets of IPv6.
  [[nodiscard]] std::string bare_host() const {
    return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  }
  [[nodiscard]] bool is_loopback() const;
};

}  // namespace boldloop
