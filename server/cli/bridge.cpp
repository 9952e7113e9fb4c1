#include "cli/bridge.hpp"

#include <atomic>
#include <utility>

#include "base/stop_signal.hpp"
#include "boldloop/client/run_sender.hpp"
#include "cli/run_news.hpp"
#include "cli/unfinished_runs.hpp"
#include "scanner/folder_watcher.hpp"
#include "store/messages.hpp"

namespace boldloop::cli {
namespace {

class DaemonSink : public RunSink {
 public:
  /// `unfinished` must outlive it.
  DaemonSink(client::Endpoint endpoint, std::string session, UnfinishedRuns& unfinished)
      : endpoint_(std::move(endpoint)), session_(std::move(session)), unfinished_(&unfinished) {
    endpoint_.connect_timeout = endpoint_.reconnect_timeout;
  }

  /// From any thread.
  [[nodiscard]] bool has_lost_run() const { return has_lost_run_; }

  void start(const std::string& run_id, const RunInfo& info) override {
    sender_.reset();
    news_ = {};
    v1::RunStart start = to_message(info);
    start.mutable_key()->set_session(session_);
    start.mutable_key()->set_run(run_id);
    if (const auto key = unfinished_->claim(run_id)) {
      log::info("it is the interrupted run {} of session {}", key->run(), key->session());
      *start.mutable_key() = *key;
    }
    sender_ = std::make_unique<client::RunSender>(endpoint_, start);
  }

  void volume(NumberedVolume volume) override {
    noting_loss([&] { sender_->send(to_message(std::move(volume))); });
    news_.tell(sender_->acknowledged());
  }

  void alarm(const std::string& text) override {
    log::alarm("{}", text);
    noting_loss([&] { sender_->raise_alarm(text); });
  }

  void end(bool complete) override {
    v1::Acknowledgement last;
    noting_loss([&] {
      last = std::exchange(sender_, nullptr)
                 ->finish(complete ? v1::RUN_OUTCOME_COMPLETE : v1::RUN_OUTCOME_ABORTED);
    });
    news_.tell(last);
    log::info("session {}, run {}: {} of {} volumes were usable", last.key().session(),
              last.key().run(), last.decided_volumes(), last.next_volume());
    if (!last.journal_failure().empty())
      log::error("the daemon did not record it: {}", last.journal_failure());
  }

 private:
  void noting_loss(const std::function<void()>& call) {
    try {
      call();
    } catch (const client::Unreachable&) {
      has_lost_run_ = true;
      throw;
    }
  }

  client::Endpoint endpoint_;
  std::string session_;
  UnfinishedRuns* unfinished_;
  std::unique_ptr<client::RunSender> sender_;
  RunNews news_;
  std::atomic<bool> has_lost_run_ = false;
};

bool pause() { return sleep_unless_stopped(seconds_after(Clock::now(), 0.1)); }

/// Nothing if the program is asked to stop first.
std::optional<v1::ListUnfinishedRunsResponse> await_daemon(const client::Endpoint& endpoint) {
  log::alarm("the daemon is gone. Once it is back, the run's files are sent again.");
  while (pause()) {
    try {
      return client::list_unfinished_runs(endpoint);
    } catch (const client::Unreachable&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace

void follow_export(const Path& folder, const ExportOptions& options,
                   const client::Endpoint& endpoint, const std::string& session) {
  std::optional<log::DaemonLog> with_times;
  for (std::optional listed = client::list_unfinished_runs(endpoint); listed;
       listed = await_daemon(endpoint)) {
    UnfinishedRuns unfinished(*listed);
    DaemonSink sink(endpoint, session, unfinished);
    Intake intake(options, sink);
    const FolderWatcher watcher(folder, options, intake, unfinished.since_unix_ns(),
                                std::bind_front(&UnfinishedRuns::note_files_of, &unfinished));
    log::info("Following the export for {}.", endpoint.address);
    if (!with_times) with_times.emplace();
    while (!sink.has_lost_run()) {
      if (!pause()) return;
    }
  }
}

}  // namespace boldloop::cli
