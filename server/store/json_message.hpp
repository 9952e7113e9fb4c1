#pragma once

#include <string>

#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

namespace boldloop {

using Json = nlohmann::ordered_json;

/// With the field names of the .proto files.
Json to_json(const google::protobuf::Message& message);

/// Throws if it has an unknown field, or one of the wrong type.
void from_json(const std::string& text, google::protobuf::Message& message);

/// On one line.
std::string json_line(const Json& json);

/// Indented, with a last newline. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json);

}  // namespace boldloop
