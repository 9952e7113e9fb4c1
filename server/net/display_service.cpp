#include "boldloop/v1/display.grpc.pb.h"
#include "net/services.hpp"

namespace boldloop {
namespace {

using Writer = grpc::ServerWriter<v1::DisplayMessage>;

void relay(const RunLog& run, std::uint32_t volume, const grpc::ServerContext& context,
           Writer& writer) {
  v1::DisplayMessage first;
  *first.mutable_started() = run.started();
  if (!writer.Write(first)) return;
  while (!context.IsCancelled()) {
    const auto message = run.wait_for(volume, next_check());
    if (!message) continue;
    if (!writer.Write(*message) || message->has_ended()) return;
    ++volume;
  }
}

class DisplayService final : public v1::DisplayService::Service {
 public:
  explicit DisplayService(Registry& registry) : registry_(&registry) {}

  grpc::Status Subscribe(grpc::ServerContext* context, const v1::SubscribeRequest* request,
                         Writer* writer) override {
    return answer([&] {
      const Registry::Request wish = registry_->request_run(request->key());
      writer->SendInitialMetadata();
      const auto since = Clock::now();
      while (!context->IsCancelled()) {
        if (const auto run = registry_->wait_for(wish, next_check())) {
          relay(*run, request->from_volume(), *context, *writer);
          return;
        }
        if (request->from_volume() > 0 &&
            seconds_since(since) > registry_->site().sender_timeout_s) {
          throw Conflict("the run to resume is unknown, and its sender has not come back.");
        }
      }
    });
  }

 private:
  Registry* registry_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_display_service(Registry& registry) {
  return std::make_unique<DisplayService>(registry);
}

}  // namespace boldloop
