#include "boldloop/v1/display.grpc.pb.h"
#include "net/services.hpp"
#include "session/display_actions.hpp"

namespace boldloop {
namespace {

using Writer = grpc::ServerWriter<v1::DisplayMessage>;

void relay(const RunLog& run, std::uint32_t volume, const grpc::ServerContext& context,
           Writer& writer) {
  v1::DisplayMessage first;
  *first.mutable_started() = run.started();
  if (!writer.Write(first)) return;
  for (RunLog::Position position{volume}; !context.IsCancelled();) {
    const auto message = run.wait_for(position, next_check());
    if (message && (!writer.Write(*message) || message->has_ended())) return;
  }
}

class DisplayService final : public v1::DisplayService::Service {
 public:
  explicit DisplayService(Registry& registry)
      : registry_(&registry), desk_(registry, "display reports") {}

  grpc::Status Subscribe(grpc::ServerContext* context, const v1::SubscribeRequest* request,
                         Writer* writer) override {
    return answer(seats_, context, [&] {
      const Registry::Request wish = registry_->request_run(request->key());
      const auto seat = registry_->audience().join();
      writer->SendInitialMetadata();
      const auto since = Clock::now();
      while (!context->IsCancelled()) {
        if (const auto run = registry_->wait_for(wish, next_check())) {
          relay(*run, request->from_volume(), *context, *writer);
          return;
        }
        if (request->from_volume() > 0 &&
            seconds_since(since) > registry_->site().sender_timeout_s) {
          throw Conflict(
              "the run to resume is unknown, and its sender has not come back. Subscribe to the "
              "next run from volume 0.");
        }
      }
    });
  }

  grpc::Status Trigger(grpc::ServerContext* context, const v1::TriggerRequest* request,
                       v1::TriggerResponse* response) override {
    return desk_(actions::trigger, context, request, response);
  }

  grpc::Status Mark(grpc::ServerContext* context, const v1::Marker* request,
                    v1::MarkResponse* response) override {
    return desk_(actions::mark, context, request, response);
  }

  grpc::Status Acknowledge(grpc::ServerContext* context, const v1::Shown* request,
                           v1::AcknowledgeResponse* response) override {
    return desk_(actions::acknowledge, context, request, response);
  }

 private:
  Registry* registry_;
  Seats seats_{"subscriptions", 256};
  Desk desk_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_display_service(Registry& registry) {
  return std::make_unique<DisplayService>(registry);
}

}  // namespace boldloop
