#pragma once

#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

namespace boldloop::cli {

using Json = nlohmann::ordered_json;

/// With the field names of the .proto files.
Json to_json(const google::protobuf::Message& message);

void print_json(const Json& json);

}  // namespace boldloop::cli
