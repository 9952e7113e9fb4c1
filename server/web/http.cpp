#include "web/http.hpp"

#include <charconv>
#include <vector>

#include <boost/algorithm/string.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace boldloop::web {
namespace {

std::string decoded(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i] == '+' ? ' ' : text[i];
    if (text[i] == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.begin() + 2)
        throw Error(
            "a % in a parameter needs two hexadecimal digits after it. Write a % itself as %25.");
      i += 2;
    }
    result.push_back(static_cast<char>(byte));
  }
  return result;
}

}  // namespace

void Request::add_parameters(std::string_view form) {
  std::vector<std::string> pairs;
  for (const std::string& pair : boost::split(pairs, form, boost::is_any_of("&"))) {
    const std::size_t sign = pair.find('=');
    if (sign == std::string::npos && !trimmed(pair).empty())
      throw Error("a parameter must be NAME=VALUE, and JSON must be an object.");
    if (sign != std::string::npos && sign + 1 < pair.size())
      parameters[decoded(pair.substr(0, sign))] = decoded(pair.substr(sign + 1));
  }
}

std::string Request::text(const std::string& name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

std::optional<double> Request::number(const std::string& name, double most) const {
  if (text(name).empty()) return std::nullopt;
  const auto value = parse_number(text(name));
  if (value >= 0 && value <= most) return value;
  throw Error("{} must be a number from 0 to {:g}.", name, most);
}

v1::RunKey Request::key() const {
  v1::RunKey result;
  result.set_session(text("session"));
  result.set_run(text("run"));
  return result;
}

}  // namespace boldloop::web
