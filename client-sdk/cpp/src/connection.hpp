#pragma once

#include <atomic>
#include <memory>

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
  void cancel() const { cancelled_ = true; }
  [[nodiscard]] bool is_cancelled() const { return cancelled_; }

  /// Makes a call that is safe to repeat until the daemon has answered. `make` gives its request.
  template <typename Stub, typename Request, typename Response, typename Make>
  Response insist(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                  Make make) const {
    constexpr std::chrono::seconds kPatience{5};
    for (Stub stub(channel_);;) {
      grpc::ClientContext context;
      context.set_deadline(std::chrono::system_clock::now() + kPatience);
      Response response;
      const grpc::Status status = (stub.*method)(&context, make(), &response);
      if (status.ok()) return response;
      recover_from(status);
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
  mutable std::atomic<bool> cancelled_ = false;
};

}  // namespace boldloop::client
