#include "boldloop/v1/operator.grpc.pb.h"
#include "net/services.hpp"
#include "session/operator_actions.hpp"

namespace boldloop {
namespace {

class OperatorService final : public v1::OperatorService::Service {
 public:
  explicit OperatorService(Registry& registry) : registry_(&registry) {}

  grpc::Status ListSessions(grpc::ServerContext* /*context*/,
                            const v1::ListSessionsRequest* request,
                            v1::ListSessionsResponse* response) override {
    return answer(actions::list_sessions, *registry_, request, response);
  }

  grpc::Status AllowOtherHead(grpc::ServerContext* /*context*/,
                              const v1::AllowOtherHeadRequest* request,
                              v1::AllowOtherHeadResponse* response) override {
    return answer(actions::allow_other_head, *registry_, request, response);
  }

  grpc::Status AllowPhaseEncoding(grpc::ServerContext* /*context*/,
                                  const v1::AllowPhaseEncodingRequest* request,
                                  v1::AllowPhaseEncodingResponse* response) override {
    return answer(actions::allow_phase_encoding, *registry_, request, response);
  }

  grpc::Status CloseSession(grpc::ServerContext* /*context*/,
                            const v1::CloseSessionRequest* request,
                            v1::CloseSessionResponse* response) override {
    return answer(actions::close_session, *registry_, request, response);
  }

  grpc::Status ReplaySession(grpc::ServerContext* /*context*/,
                             const v1::ReplaySessionRequest* request,
                             v1::ReplaySessionResponse* response) override {
    return answer(actions::replay_session, *registry_, request, response);
  }

  grpc::Status OpenSession(grpc::ServerContext* /*context*/, const v1::OpenSessionRequest* request,
                           v1::SessionStatus* response) override {
    return answer(actions::open_session, *registry_, request, response);
  }

  grpc::Status StartRun(grpc::ServerContext* /*context*/, const v1::StartRunRequest* request,
                        v1::RunStatus* response) override {
    return answer(actions::start_run, *registry_, request, response);
  }

  grpc::Status StopRun(grpc::ServerContext* /*context*/, const v1::StopRunRequest* request,
                       v1::RunStatus* response) override {
    return answer(actions::stop_run, *registry_, request, response);
  }

  grpc::Status RepeatRun(grpc::ServerContext* /*context*/, const v1::RepeatRunRequest* request,
                         v1::RunStatus* response) override {
    return answer(actions::repeat_run, *registry_, request, response);
  }

  grpc::Status TrainModel(grpc::ServerContext* /*context*/, const v1::TrainModelRequest* request,
                          v1::SourceStatus* response) override {
    return answer(actions::train_model, *registry_, request, response);
  }

  grpc::Status MapRuns(grpc::ServerContext* /*context*/, const v1::MapRunsRequest* request,
                       v1::MapRunsResponse* response) override {
    return answer(actions::map_runs, *registry_, request, response);
  }

  grpc::Status UseSource(grpc::ServerContext* /*context*/, const v1::UseSourceRequest* request,
                         v1::SourceStatus* response) override {
    return answer(actions::use_source, *registry_, request, response);
  }

  grpc::Status ExportSession(grpc::ServerContext* /*context*/,
                             const v1::ExportSessionRequest* request,
                             v1::ExportSessionResponse* response) override {
    return answer(actions::export_session, *registry_, request, response);
  }

 private:
  Registry* registry_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_operator_service(Registry& registry) {
  return std::make_unique<OperatorService>(registry);
}

}  // namespace boldloop
