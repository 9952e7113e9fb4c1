#include "boldloop/client/operator.hpp"

#include "boldloop/v1/operator.grpc.pb.h"
#include "connection.hpp"

namespace boldloop::client {
namespace {

using Stub = v1::OperatorService::Stub;

template <typename Request, typename Response>
Response call(const Endpoint& endpoint,
              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
              const Request& request) {
  return Connection(endpoint).call(method, request);
}

}  // namespace

v1::ListSessionsResponse list_sessions(const Endpoint& endpoint) {
  return call(endpoint, &Stub::ListSessions, v1::ListSessionsRequest());
}

void allow_other_head(const Endpoint& endpoint, const std::string& session,
                      const std::string& reason) {
  v1::AllowOtherHeadRequest request;
  request.set_session(session);
  request.set_reason(reason);
  call(endpoint, &Stub::AllowOtherHead, request);
}

void allow_phase_encoding(const Endpoint& endpoint, const std::string& session,
                          const std::string& reason) {
  v1::AllowPhaseEncodingRequest request;
  request.set_session(session);
  request.set_reason(reason);
  call(endpoint, &Stub::AllowPhaseEncoding, request);
}

void close_session(const Endpoint& endpoint, const std::string& session) {
  v1::CloseSessionRequest request;
  request.set_session(session);
  call(endpoint, &Stub::CloseSession, request);
}

v1::ReplaySessionResponse replay_session(const Endpoint& endpoint,
                                         const v1::ReplaySessionRequest& request) {
  return call(endpoint, &Stub::ReplaySession, request);
}

v1::SessionStatus open_session(const Endpoint& endpoint, const v1::OpenSessionRequest& request) {
  return call(endpoint, &Stub::OpenSession, request);
}

v1::RunStatus start_run(const Endpoint& endpoint, const v1::StartRunRequest& request) {
  return call(endpoint, &Stub::StartRun, request);
}

v1::RunStatus stop_run(const Endpoint& endpoint, const v1::StopRunRequest& request) {
  return call(endpoint, &Stub::StopRun, request);
}

v1::RunStatus repeat_run(const Endpoint& endpoint, const v1::RepeatRunRequest& request) {
  return call(endpoint, &Stub::RepeatRun, request);
}

v1::SourceStatus train_model(const Endpoint& endpoint, const v1::TrainModelRequest& request) {
  return call(endpoint, &Stub::TrainModel, request);
}

v1::MapRunsResponse map_runs(const Endpoint& endpoint, const v1::MapRunsRequest& request) {
  return call(endpoint, &Stub::MapRuns, request);
}

v1::SourceStatus use_source(const Endpoint& endpoint, const v1::UseSourceRequest& request) {
  return call(endpoint, &Stub::UseSource, request);
}

v1::ExportSessionResponse export_session(const Endpoint& endpoint,
                                         const v1::ExportSessionRequest& request) {
  return call(endpoint, &Stub::ExportSession, request);
}

}  // namespace boldloop::client
