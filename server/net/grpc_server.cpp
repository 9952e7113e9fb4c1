#include "net/grpc_server.hpp"

#include <fcntl.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <poll.h>

#include "net/grpc_log.hpp"
#include "net/services.hpp"
#include "net/tcp_listener.hpp"

namespace boldloop {
namespace {

constexpr int kLargestMessageBytes = Grid::kMaxVoxels * sizeof(float) + kMegabyte;
constexpr std::size_t kMostBufferedBytes = 1024 * kMegabyte;
constexpr std::size_t kMostConnections = 320;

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
    // Health and reflection are for every role, and a trigger box may be wired to the scanner's
    // side.
    if (held == needed || (held && path.starts_with("/grpc.")) ||
        (held == Role::scanner && path == "/boldloop.v1.DisplayService/Trigger"))
      return grpc::Status::OK;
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

void set_limits(grpc::ServerBuilder& builder) {
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 5000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10000);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  builder.SetMaxReceiveMessageSize(kLargestMessageBytes);
  // gRPC looks at a message's size only once it has all of it, and not at all when it inflates one.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(kMostBufferedBytes));
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
}

/// gRPC cannot limit its connections, so it gets those that we accept. Returns when it hangs up.
void lend(int socket, grpc::experimental::ExternalConnectionAcceptor& acceptor) {
  grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
  connection.fd = ::fcntl(socket, F_DUPFD_CLOEXEC, 0);
  if (connection.fd < 0 || ::fcntl(socket, F_SETFL, O_NONBLOCK) != 0) return;
  acceptor.HandleNewConnection(&connection);
  pollfd hang_up{.fd = socket};
  while (::poll(&hang_up, 1, -1) < 0 && errno == EINTR) continue;
}

}  // namespace

struct GrpcServer::State {
  std::array<std::unique_ptr<grpc::Service>, 3> services;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<TcpListener> listener;
};

GrpcServer::GrpcServer(const std::string& address, Registry& registry,
                       const Credentials* credentials)
    : state_(new State{.services = {make_scanner_service(registry), make_display_service(registry),
                                    make_operator_service(registry)}}) {
  require_protection(address, credentials);
  silence_grpc_log();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  state_->acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      security_of(credentials));
  set_limits(builder);
  for (const auto& service : state_->services) builder.RegisterService(service.get());
  state_->server = builder.BuildAndStart();
  if (!state_->server)
    throw Error(
        "gRPC cannot start. If there are --credentials, make them anew with `boldloop "
        "credentials`.");
  for (const char* role : {"Scanner", "Display", "Operator"}) {
    state_->server->GetHealthCheckService()->SetServingStatus(
        fmt::format("boldloop.v1.{}Service", role), true);
  }
  state_->listener = std::make_unique<TcpListener>(
      address, PortRules{.name = "gRPC", .most_connections = kMostConnections},
      [this](int socket) { lend(socket, *state_->acceptor); });
}

GrpcServer::~GrpcServer() {
  state_->server->Shutdown(
      gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_millis(300, GPR_TIMESPAN)));
}

const std::string& GrpcServer::address() const { return state_->listener->address(); }

}  // namespace boldloop
