#include "boldloop/client/operator.hpp"

#include "boldloop/v1/operator.grpc.pb.h"
#include "connection.hpp"

namespace boldloop::client {

using Stub = v1::OperatorService::Stub;

v1::ListSessionsResponse list_sessions(const Endpoint& endpoint) {
  return Connection(endpoint).call(&Stub::ListSessions, v1::ListSessionsRequest());
}

void allow_other_head(const Endpoint& endpoint, const std::string& session,
                      const std::string& reason) {
  v1::AllowOtherHeadRequest request;
  request.set_session(session);
  request.set_reason(reason);
  Connection(endpoint).call(&Stub::AllowOtherHead, request);
}

void allow_phase_encoding(const Endpoint& endpoint, const std::string& session,
                          const std::string& reason) {
  v1::AllowPhaseEncodingRequest request;
  request.set_session(session);
  request.set_reason(reason);
  Connection(endpoint).call(&Stub::AllowPhaseEncoding, request);
}

v1::CloseSessionResponse close_session(const Endpoint& endpoint, const std::string& session) {
  v1::CloseSessionRequest request;
  request.set_session(session);
  return Connection(endpoint).call(&Stub::CloseSession, request);
}

v1::ReplaySessionResponse replay_session(const Endpoint& endpoint,
                                         const v1::ReplaySessionRequest& request) {
  return Connection(endpoint).call(&Stub::ReplaySession, request);
}

v1::SessionStatus open_session(const Endpoint& endpoint, const v1::OpenSessionRequest& request) {
  return Connection(endpoint).call(&Stub::OpenSession, request);
}

v1::RunStatus start_run(const Endpoint& endpoint, const v1::StartRunRequest& request) {
  return Connection(endpoint).call(&Stub::StartRun, request);
}

v1::RunStatus stop_run(const Endpoint& endpoint, const v1::StopRunRequest& request) {
  return Connection(endpoint).call(&Stub::StopRun, request);
}

v1::RunStatus repeat_run(const Endpoint& endpoint, const v1::RepeatRunRequest& request) {
  return Connection(endpoint).call(&Stub::RepeatRun, request);
}

v1::SourceStatus train_model(const Endpoint& endpoint, const v1::TrainModelRequest& request) {
  return Connection(endpoint).call(&Stub::TrainModel, request);
}

v1::MapRunsResponse map_runs(const Endpoint& endpoint, const v1::MapRunsRequest& request) {
  return Connection(endpoint).call(&Stub::MapRuns, request);
}

v1::SourceStatus use_source(const Endpoint& endpoint, const v1::UseSourceRequest& request) {
  return Connection(endpoint).call(&Stub::UseSource, request);
}

v1::ExportSessionResponse export_session(const Endpoint& endpoint,
                                         const v1::ExportSessionRequest& request) {
  return Connection(endpoint).call(&Stub::ExportSession, request);
}

}  // namespace boldloop::client
