#include "cli/json_output.hpp"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>

#include "base/error.hpp"

namespace boldloop::cli {

Json to_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string text;
  if (!google::protobuf::util::MessageToJsonString(message, &text, options).ok()) {
    throw Error("cannot show a {} as JSON.", message.GetTypeName());
  }
  return Json::parse(text);
}

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace boldloop::cli
