#include <thread>

#include "boldloop/v1/scanner.grpc.pb.h"
#include "net/services.hpp"

namespace boldloop {
namespace {

using Stream = grpc::ServerReaderWriter<v1::Acknowledgement, v1::ScannerMessage>;

/// Until the run's end is acknowledged, the client goes, or `stop` is requested.
void write_acknowledgements(const std::stop_token& stop, const RunLog& run,
                            const grpc::ServerContext& context, Stream& stream) {
  std::uint64_t seen = 0;
  while (!stop.stop_requested() && !context.IsCancelled()) {
    const auto latest = run.wait_for_acknowledgement(seen, next_check());
    if (!latest) continue;
    if (!stream.Write(*latest) || latest->outcome() != v1::RUN_OUTCOME_UNSPECIFIED) return;
  }
}

/// Returns whether the sender ended the run.
bool read_run(Stream& stream, RunFeed& feed) {
  for (v1::ScannerMessage message; stream.Read(&message);) {
    if (message.has_volume()) feed.send(std::move(*message.mutable_volume()));
    if (message.has_alarm()) feed.raise_alarm(message.alarm().text());
    if (message.has_gap()) feed.skip_to(message.gap().next_volume());
    if (message.has_start() && !feed.run().is_named(message.start().key().run())) {
      throw Error("a call carries one run. End this one, and call again for the next.");
    }
    if (message.has_end()) {
      feed.end(message.end().outcome());
      return true;
    }
  }
  return false;
}

class ScannerService final : public v1::ScannerService::Service {
 public:
  explicit ScannerService(Registry& registry) : registry_(&registry) {}

  grpc::Status SendRun(grpc::ServerContext* context, Stream* stream) override {
    grpc::Status status = answer(seats_, context, [&] {
      v1::ScannerMessage first;
      if (!stream->Read(&first) || !first.has_start()) {
        throw Error("the first message must be a RunStart.");
      }
      const auto feed = registry_->start_run(first.start());
      std::jthread acknowledging(write_acknowledgements, std::cref(feed->run()),
                                 std::cref(*context), std::ref(*stream));
      if (read_run(*stream, *feed)) acknowledging.join();
    });
    if (status.ok() || !registry_->is_closed()) return status;
    return {grpc::StatusCode::UNAVAILABLE, "the daemon is shutting down."};
  }

  grpc::Status ListUnfinishedRuns(grpc::ServerContext* context,
                                  const v1::ListUnfinishedRunsRequest* /*request*/,
                                  v1::ListUnfinishedRunsResponse* response) override {
    return answer(seats_, context, [&] {
      for (const auto& session : registry_->open_sessions()) {
        const auto run = session->current_run();
        if (run && !run->awaits_scan()) *response->add_runs() = run->as_unfinished();
      }
    });
  }

 private:
  Registry* registry_;
  Seats seats_{"senders", 64};
};

}  // namespace

std::unique_ptr<grpc::Service> make_scanner_service(Registry& registry) {
  return std::make_unique<ScannerService>(registry);
}

}  // namespace boldloop
