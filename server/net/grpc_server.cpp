#include "net/grpc_server.hpp"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "base/address.hpp"
#include "net/services.hpp"

namespace boldloop {
namespace {

constexpr int kLargestMessageBytes = Grid::kMaxVoxels * sizeof(float) + kMegabyte;
constexpr int kKeepaliveMs = 10000;

/// Checks each call's token before any of its messages is read.
class Doorman final : public grpc::AuthMetadataProcessor {
 public:
  explicit Doorman(const Credentials& credentials) : credentials_(&credentials) {}

  [[nodiscard]] bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*context*/,
                       OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
    const auto text_of = [&](const char* key) {
      const auto found = metadata.find(key);
      return found == metadata.end() ? std::string_view()
                                     : std::string_view(found->second.data(), found->second.size());
    };
    const std::optional<Role> held = credentials_->role_of(text_of("authorization"));
    const std::string_view path = text_of(":path");
    Role needed = Role::operator_console;
    if (path.starts_with("/boldloop.v1.ScannerService/")) needed = Role::scanner;
    if (path.starts_with("/boldloop.v1.DisplayService/")) needed = Role::display;
    // Health and reflection are for every role.
    if (held == needed || (held && path.starts_with("/grpc."))) return grpc::Status::OK;
    return {held ? grpc::StatusCode::PERMISSION_DENIED : grpc::StatusCode::UNAUTHENTICATED,
            denial(held, needed)};
  }

 private:
  const Credentials* credentials_;
};

std::shared_ptr<grpc::ServerCredentials> security_of(const Credentials* credentials) {
  if (credentials == nullptr) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({read_file(credentials->key_file(), kMegabyte),
                                        read_file(credentials->certificate_file(), kMegabyte)});
  auto security = grpc::SslServerCredentials(options);
  security->SetAuthMetadataProcessor(std::make_shared<Doorman>(*credentials));
  return security;
}

}  // namespace

struct GrpcServer::State {
  std::array<std::unique_ptr<grpc::Service>, 3> services;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const std::string& address, Registry& registry,
                       const Credentials* credentials)
    : state_(new State{.services = {make_scanner_service(registry), make_display_service(registry),
                                    make_operator_service(registry)}}) {
  require_protection(address, credentials);
  Address bound = Address::parse(address);
  gpr_set_log_function([](gpr_log_func_args*) {});  // Our own message says what failed.
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;

  builder.AddListeningPort(address, security_of(credentials), &bound.port);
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
}

GrpcServer::~GrpcServer() {
  state_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(300));
}

}  // namespace boldloop
