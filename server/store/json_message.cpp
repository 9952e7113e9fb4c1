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

void from_json(const std::string& text, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(text, &message);
  if (!status.ok())
    throw Error("not a {}: {:.200}", message.GetDescriptor()->name(),
                std::string(status.message()));
}

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace boldloop
