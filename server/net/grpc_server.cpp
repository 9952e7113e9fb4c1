#include "net/grpc_server.hpp"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "base/address.hpp"
#include "net/services.hpp"

namespace boldloop {
namespace {

constexpr int kLargestMessageBytes = Grid::kMaxVoxels * sizeof(float) + kMegabyte;
constexpr int kKeepaliveMs = 10000;

}  // namespace

struct GrpcServer::State {
  std::array<std::unique_ptr<grpc::Service>, 3> services;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const std::string& address, Registry& registry)
    : state_(new State{.services = {make_scanner_service(registry), make_display_service(registry),
                                    make_operator_service(registry)}}) {
  Address bound = Address::parse(address);
  gpr_set_log_function([](gpr_log_func_args*) {});  // Our own message says what failed.
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;

  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &bound.port);
  // Otherwise a second daemon would silently take half of the connections.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kKeepaliveMs / 2);
  builder.SetMaxReceiveMessageSize(kLargestMessageBytes);
  for (const auto& service : state_->services) builder.RegisterService(service.get());
  state_->server = builder.BuildAndStart();
  if (!state_->server) {
    throw Error(
        "cannot listen on {}: the port is taken, or the host is not this machine. Stop "
        "the other daemon, or give another --grpc.",
        address);
  }
  for (const char* role : {"Scanner", "Display", "Operator"}) {
    state_->server->GetHealthCheckService()->SetServingStatus(
        fmt::format("boldloop.v1.{}Service", role), true);
  }
  address_ = bound.text();
  bound.warn_if_exposed();
}

GrpcServer::~GrpcServer() {
  state_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(300));
}

}  // namespace boldloop
