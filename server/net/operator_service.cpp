#include "boldloop/v1/operator.grpc.pb.h"
#include "net/services.hpp"

namespace boldloop {
namespace {

class OperatorService final : public v1::OperatorService::Service {
 public:
  explicit OperatorService(Registry& registry) : registry_(&registry) {}

  grpc::Status ListSessions(grpc::ServerContext* /*context*/,
                            const v1::ListSessionsRequest* /*request*/,
                            v1::ListSessionsResponse* response) override {
    return answer([&] {
      for (const auto& open : registry_->open_sessions())
        *response->add_sessions() = open->status();
    });
  }

  grpc::Status AllowOtherHead(grpc::ServerContext* /*context*/,
                              const v1::AllowOtherHeadRequest* request,
                              v1::AllowOtherHeadResponse* /*response*/) override {
    return answer([&] { registry_->session(request->session())->allow_other_head(*request); });
  }

  grpc::Status AllowPhaseEncoding(grpc::ServerContext* /*context*/,
                                  const v1::AllowPhaseEncodingRequest* request,
                                  v1::AllowPhaseEncodingResponse* /*response*/) override {
    return answer([&] { registry_->session(request->session())->allow_phase_encoding(*request); });
  }

  grpc::Status CloseSession(grpc::ServerContext* /*context*/,
                            const v1::CloseSessionRequest* request,
                            v1::CloseSessionResponse* /*response*/) override {
    return answer([&] { registry_->session(request->session())->close(); });
  }

 private:
  Registry* registry_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_operator_service(Registry& registry) {
  return std::make_unique<OperatorService>(registry);
}

}  // namespace boldloop
