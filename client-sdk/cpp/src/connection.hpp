#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "boldloop/client/endpoint.hpp"

namespace boldloop::client {

/// A channel to the daemon, connected on construction.
class Connection {
 public:
  explicit Connection(Endpoint endpoint);

  [[nodiscard]] const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  /// After a call ended with `status`: waits for the daemon if the connection broke, and throws
  /// if the daemon refused the call or stays away.
  void recover_from(const grpc::Status& status) const;
  /// Throws unless `status` is OK.
  void check(const grpc::Status& status) const;

  /// From any thread: makes `recover_from` throw, now and from now on.
  void cancel() { cancelled_ = true; }
  [[nodiscard]] bool is_cancelled() const { return cancelled_; }

  /// Tries a call that is safe to repeat. Nothing if the connection broke, and has come back.
  template <typename Stub, typename Request, typename Response>
  std::optional<Response> attempt(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                               Response*),
                                  const Request& request) const {
    // Longer than the daemon waits for its disk.
    constexpr std::chrono::seconds kPatience{8};
    Stub stub(channel_);
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kPatience);
    Response response;
    const grpc::Status status = (stub.*method)(&context, request, &response);
    if (status.ok()) return response;
    recover_from(status);
    return std::nullopt;
  }

  /// The same until the daemon has answered. `make` gives the request.
  template <typename Method, typename Make>
  auto insist(Method method, Make make) const {
    while (true) {
      if (auto response = attempt(method, make())) return *response;
    }
  }

  /// One call without a stream.
  template <typename Stub, typename Request, typename Response>
  Response call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const Request& request) const {
    Stub stub(channel_);
    grpc::ClientContext context;
    Response response;
    check((stub.*method)(&context, request, &response));
    return response;
  }

 private:
  Endpoint endpoint_;
  std::shared_ptr<grpc::Channel> channel_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace boldloop::client
