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
  /// No port has authentication, so this warns unless it is on loopback.
  void warn_if_exposed() const;
};

}  // namespace boldloop
