#include "base/address.hpp"

#include <cstdint>
#include <regex>

#include "base/error.hpp"

namespace boldloop {

Address Address::parse(const std::string& text) {
  static const std::regex pattern(R"(([\w.-]{1,253}|\[[\da-fA-F:.]{2,45}\]):(\d{1,5}))");
  std::smatch parts;
  if (!std::regex_match(text, parts, pattern) || std::stoi(parts[2]) > UINT16_MAX) {
    throw Error("{:?} is no address. Give HOST:PORT, such as 127.0.0.1:5000.", text);
  }
  return {.host = parts[1], .port = std::stoi(parts[2])};
}

std::string Address::text() const { return fmt::format("{}:{}", host, port); }

bool Address::is_loopback() const {
  static const std::regex loopback(R"(localhost|\[::1\]|127(\.\d{1,3}){3})", std::regex::icase);
  return std::regex_match(host, loopback);
}

}  // namespace boldloop
