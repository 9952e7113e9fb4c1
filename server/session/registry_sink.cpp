#include "session/registry_sink.hpp"

#include <utility>

#include "store/messages.hpp"

namespace boldloop {

void RegistrySink::start(const std::string& run_id, const RunInfo& info) {
  feed_.reset();
  v1::RunStart start = to_message(info);
  start.mutable_key()->set_run(run_id);
  feed_ = registry_->start_run(start);
}

void RegistrySink::volume(NumberedVolume volume) {
  v1::Volume message = to_message(std::move(volume));
  message.set_sent_unix_ns(unix_now_ns());
  feed_->send(std::move(message));
}

void RegistrySink::end(bool complete) {
  std::exchange(feed_, nullptr)->end(complete ? v1::RUN_OUTCOME_COMPLETE : v1::RUN_OUTCOME_ABORTED);
}

}  // namespace boldloop
