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
  const Connection connection(endpoint);
  Stub stub(connection.channel());
  grpc::ClientContext context;
  Response response;
  connection.check((stub.*method)(&context, request, &response));
  return response;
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

}  // namespace boldloop::client
