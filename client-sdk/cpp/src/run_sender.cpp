#include "boldloop/client/run_sender.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "boldloop/v1/scanner.grpc.pb.h"
#include "connection.hpp"

namespace boldloop::client {

class RunSender::State {
 public:
  State(const Endpoint& endpoint, v1::RunStart start) : connection_(endpoint) {
    *start_.mutable_start() = std::move(start);
    if (!call()) call_again();
  }

  ~State() { context_->TryCancel(); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  void write(v1::ScannerMessage message) {
    while (forget_acknowledged() > kMostKeptBytes) {
      if (!is_reading_) call_again();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    unacknowledged_.push_back(std::move(message));
    if (stream_ && stream_->Write(unacknowledged_.back())) return;
    call_again();
  }

  v1::Acknowledgement finish() {
    for (grpc::Status status = end_call(); !status.ok() || !has_ended(); status = end_call()) {
      recover_from(status);
      call();
    }
    return acknowledged();
  }

  v1::Acknowledgement acknowledged() const {
    const std::lock_guard lock(mutex_);
    return acknowledged_;
  }

 private:
  static constexpr std::size_t kMostKeptBytes = std::size_t{512} << 20U;

  /// Returns the bytes of the volumes that are left.
  std::size_t forget_acknowledged() {
    const std::uint32_t safe_below = acknowledged().next_volume();
    std::erase_if(unacknowledged_, [&](const v1::ScannerMessage& old) {
      return old.has_volume() ? old.volume().number() < safe_below
                              : old.has_gap() && old.gap().next_volume() <= safe_below;
    });
    std::size_t bytes = 0;
    for (const v1::ScannerMessage& kept : unacknowledged_) bytes += kept.volume().voxels().size();
    return bytes;
  }

  bool has_ended() const { return acknowledged().outcome() != v1::RUN_OUTCOME_UNSPECIFIED; }

  /// Starts a call, and sends all that is unacknowledged. Returns whether the call still stands.
  bool call() {
    context_ = std::make_unique<grpc::ClientContext>();
    stream_ = v1::ScannerService::Stub(connection_.channel()).SendRun(context_.get());
    v1::Acknowledgement first;
    if (!stream_->Write(start_) || !stream_->Read(&first)) return false;
    *start_.mutable_start()->mutable_key() = first.key();
    keep(first);
    is_reading_ = true;
    reader_ = std::jthread([this] {
      for (v1::Acknowledgement latest; stream_->Read(&latest);) keep(latest);
      is_reading_ = false;
    });
    return std::ranges::all_of(unacknowledged_,
                               [&](const auto& message) { return stream_->Write(message); });
  }

  /// A daemon that stopped in good order has closed the session. The next would take the rest of
  /// the run for a new one.
  void recover_from(const grpc::Status& status) const {
    if (acknowledged().outcome() == v1::RUN_OUTCOME_ABORTED &&
        status.error_code() != grpc::StatusCode::FAILED_PRECONDITION)
      throw Error("the daemon has aborted the run, and takes no more of it. See its log.");
    connection_.recover_from(status);
  }

  void call_again() {
    for (bool stands = false; !stands; stands = call()) recover_from(end_call());
  }

  grpc::Status end_call() {
    if (!stream_) return grpc::Status::CANCELLED;
    if (reader_.joinable()) reader_.join();
    return std::exchange(stream_, nullptr)->Finish();
  }

  void keep(const v1::Acknowledgement& latest) {
    const std::lock_guard lock(mutex_);
    acknowledged_ = latest;
  }

  Connection connection_;
  v1::ScannerMessage start_;
  std::deque<v1::ScannerMessage> unacknowledged_;
  mutable std::mutex mutex_;
  v1::Acknowledgement acknowledged_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::ScannerMessage, v1::Acknowledgement>> stream_;
  std::atomic<bool> is_reading_ = false;
  std::jthread reader_;
};

RunSender::RunSender(const Endpoint& endpoint, v1::RunStart start)
    : state_(std::make_unique<State>(endpoint, std::move(start))) {}

RunSender::~RunSender() = default;

void RunSender::send(v1::Volume volume) {
  if (volume.sent_unix_ns() == 0) {
    volume.set_sent_unix_ns(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
  }
  v1::ScannerMessage message;
  *message.mutable_volume() = std::move(volume);
  state_->write(std::move(message));
}

void RunSender::skip_to(std::uint32_t next_volume) {
  v1::ScannerMessage message;
  message.mutable_gap()->set_next_volume(next_volume);
  state_->write(std::move(message));
}

void RunSender::raise_alarm(const std::string& text) {
  v1::ScannerMessage message;
  message.mutable_alarm()->set_text(text);
  state_->write(std::move(message));
}

v1::Acknowledgement RunSender::finish(v1::RunOutcome outcome) {
  v1::ScannerMessage message;
  message.mutable_end()->set_outcome(outcome);
  state_->write(std::move(message));
  return state_->finish();
}

v1::Acknowledgement RunSender::acknowledged() const { return state_->acknowledged(); }

v1::ListUnfinishedRunsResponse list_unfinished_runs(const Endpoint& endpoint) {
  return Connection(endpoint).insist(&v1::ScannerService::Stub::ListUnfinishedRuns,
                                     [] { return v1::ListUnfinishedRunsRequest(); });
}

}  // namespace boldloop::client
