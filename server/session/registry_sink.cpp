#include "session/registry_sink.hpp"

#include <utility>

#include "base/conflict.hpp"
#include "base/log.hpp"
#include "store/messages.hpp"

namespace boldloop {

void RegistrySink::start(const std::string& run_id, const RunInfo& info) {
  feed_.reset();
  v1::RunStart start = to_message(info);
  start.mutable_key()->set_run(run_id);
  own_start_.reset();
  if (const auto key = registry_->interrupted_run(run_id.substr(0, run_id.rfind('-') + 1))) {
    v1::RunStart rejoining = start;
    *rejoining.mutable_key() = *key;
    try {
      feed_ = registry_->start_run(rejoining);
      own_start_ = start;
      return;
    } catch (const Conflict& unlike) {
      log::info("it is a new run, since {}", unlike.what());
    }
  }
  feed_ = registry_->start_run(start);
}

void RegistrySink::volume(NumberedVolume volume) {
  v1::Volume message = to_message(std::move(volume));
  message.set_sent_unix_ns(unix_now_ns());
  if (const auto start = std::exchange(own_start_, {})) {
    try {
      feed_->send(message);
      return;
    } catch (const Conflict&) {  // It is another scan under the same name.
      feed_.reset();
      feed_ = registry_->start_run(*start);
    }
  }
  feed_->send(std::move(message));
}

void RegistrySink::end(bool complete) {
  std::exchange(feed_, nullptr)->end(complete ? v1::RUN_OUTCOME_COMPLETE : v1::RUN_OUTCOME_ABORTED);
}

}  // namespace boldloop
