#include "store/json_message.hpp"

#include <google/protobuf/util/json_util.h>

#include "base/error.hpp"

namespace boldloop {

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

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace boldloop
