#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "boldloop/v1/common.pb.h"
#include "store/json_message.hpp"

/// The screens and the JSON API, without sockets.
namespace boldloop::web {

struct Request {
  bool is_post = false;
  std::string path;
  /// From the query, and from a form in the body.
  std::map<std::string, std::string> parameters;
  /// The body, if it is JSON.
  std::string json;

  /// Splits and decodes "a=1&b=2" into `parameters`.
  void add_parameters(std::string_view form);
  /// Empty if it is not given.
  [[nodiscard]] std::string text(const std::string& name) const;
  /// Throws if it is given, and is no number from 0 to `most`.
  [[nodiscard]] std::optional<double> number(const std::string& name, double most) const;
  /// From `session` and `run`.
  [[nodiscard]] v1::RunKey key() const;
};

struct Response {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  std::map<std::string, std::string> headers;
};

/// Sends one message of a stream. Returns false once the other side has gone.
using Send = std::function<bool(const Json&)>;

}  // namespace boldloop::web
