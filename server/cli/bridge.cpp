#include "cli/bridge.hpp"

#include <utility>

#include "base/stop_signal.hpp"
#include "boldloop/client/run_sender.hpp"
#include "cli/run_news.hpp"
#include "scanner/folder_watcher.hpp"
#include "store/messages.hpp"

namespace boldloop::cli {
namespace {

class DaemonSink : public RunSink {
 public:
  DaemonSink(client::Endpoint endpoint, std::string session)
      : endpoint_(std::move(endpoint)), session_(std::move(session)) {}

  void start(const std::string& run_id, const RunInfo& info) override {
    sender_.reset();
    news_ = {};
    v1::RunStart start = to_message(info);
    start.mutable_key()->set_session(session_);
    start.mutable_key()->set_run(run_id);
    sender_ = std::make_unique<client::RunSender>(endpoint_, start);
  }

  void volume(NumberedVolume volume) override {
    sender_->send(to_message(std::move(volume)));
    news_.tell(sender_->acknowledged());
  }

  void alarm(const std::string& text) override {
    log::alarm("{}", text);
    sender_->raise_alarm(text);
  }

  void end(bool complete) override {
    const v1::Acknowledgement last =
        std::exchange(sender_, nullptr)
            ->finish(complete ? v1::RUN_OUTCOME_COMPLETE : v1::RUN_OUTCOME_ABORTED);
    news_.tell(last);
    log::info("session {}, run {}: {} of {} volumes were usable", last.key().session(),
              last.key().run(), last.decided_volumes(), last.next_volume());
    if (!last.journal_failure().empty())
      log::error("the daemon did not record it: {}", last.journal_failure());
  }

 private:
  client::Endpoint endpoint_;
  std::string session_;
  std::unique_ptr<client::RunSender> sender_;
  RunNews news_;
};

}  // namespace

void follow_export(const Path& folder, const ExportOptions& options, client::Endpoint endpoint,
                   const std::string& session) {
  client::require_daemon(endpoint);
  endpoint.connect_timeout = endpoint.reconnect_timeout;
  DaemonSink sink(endpoint, session);
  Intake intake(options, sink);
  const FolderWatcher watcher(folder, options, intake);
  log::info("Following the export for {}.", endpoint.address);
  const log::DaemonLog with_times;
  sleep_unless_stopped(Clock::time_point::max());
}

}  // namespace boldloop::cli
