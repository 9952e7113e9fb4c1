#pragma once

#include <memory>

#include <grpcpp/impl/codegen/service_type.h>

#include "base/conflict.hpp"
#include "session/registry.hpp"

namespace boldloop {

std::unique_ptr<grpc::Service> make_scanner_service(Registry& registry);
std::unique_ptr<grpc::Service> make_display_service(Registry& registry);
std::unique_ptr<grpc::Service> make_operator_service(Registry& registry);

/// When a waiting call next looks whether its client is still there.
inline Clock::time_point next_check() { return Clock::now() + std::chrono::milliseconds(200); }

/// The one place where errors become gRPC statuses.
template <typename Work>
grpc::Status answer(Work work) {
  try {
    work();
    return grpc::Status::OK;
  } catch (const Conflict& error) {
    return {grpc::StatusCode::FAILED_PRECONDITION, error.what()};
  } catch (const Error& error) {
    return {grpc::StatusCode::INVALID_ARGUMENT, error.what()};
  } catch (const std::exception& error) {
    return {grpc::StatusCode::INTERNAL, error.what()};
  }
}

/// Answers a call with one of the session's actions.
template <typename Request, typename Response>
grpc::Status answer(Response (*action)(Registry&, const Request&), Registry& registry,
                    const Request* request, Response* response) {
  return answer([&] { *response = action(registry, *request); });
}

}  // namespace boldloop
