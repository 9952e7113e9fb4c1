#pragma once

#include <google/protobuf/message.h>
#include <nlohmann/json.hpp>

#include "offline/tuning.hpp"

namespace boldloop::cli {

using Json = nlohmann::ordered_json;

/// With the field names of the .proto files.
Json to_json(const google::protobuf::Message& message);
/// An infinite time constant becomes null.
Json to_json(const Settings& settings);

void print_json(const Json& json);

}  // namespace boldloop::cli
