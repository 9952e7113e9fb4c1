#pragma once

#include <string>

#include "boldloop/client/endpoint.hpp"
#include "boldloop/v1/operator.pb.h"

/// The operator's calls. An empty session stands for the only open one. They throw Error.
namespace boldloop::client {

v1::ListSessionsResponse list_sessions(const Endpoint& endpoint);
void allow_other_head(const Endpoint& endpoint, const std::string& session,
                      const std::string& reason);
void allow_phase_encoding(const Endpoint& endpoint, const std::string& session,
                          const std::string& reason);
void close_session(const Endpoint& endpoint, const std::string& session);

}  // namespace boldloop::client
