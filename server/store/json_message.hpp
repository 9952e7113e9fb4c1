#pragma once

#include <string>

#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

namespace boldloop {

using Json = nlohmann::ordered_json;

/// With the field names of the .proto files.
Json to_json(const google::protobuf::Message& message);

/// Indented, with a last newline. Bytes that are not UTF-8 are replaced.
std::string json_text(const Json& json);

}  // namespace boldloop
