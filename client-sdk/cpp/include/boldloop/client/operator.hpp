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
v1::CloseSessionResponse close_session(const Endpoint& endpoint, const std::string& session);

/// operator.proto describes these.
v1::ReplaySessionResponse replay_session(const Endpoint& endpoint,
                                         const v1::ReplaySessionRequest& request);
v1::SessionStatus open_session(const Endpoint& endpoint, const v1::OpenSessionRequest& request);
v1::RunStatus start_run(const Endpoint& endpoint, const v1::StartRunRequest& request);
v1::RunStatus stop_run(const Endpoint& endpoint, const v1::StopRunRequest& request);
v1::RunStatus repeat_run(const Endpoint& endpoint, const v1::RepeatRunRequest& request);
v1::SourceStatus train_model(const Endpoint& endpoint, const v1::TrainModelRequest& request);
v1::MapRunsResponse map_runs(const Endpoint& endpoint, const v1::MapRunsRequest& request);
v1::SourceStatus use_source(const Endpoint& endpoint, const v1::UseSourceRequest& request);
v1::ExportSessionResponse export_session(const Endpoint& endpoint,
                                         const v1::ExportSessionRequest& request);

}  // namespace boldloop::client
