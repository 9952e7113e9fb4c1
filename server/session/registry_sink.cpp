#include "session/registry_sink.hpp"

#include <utility>

#include "base/conflict.hpp"
#include "base/log.hpp"
#include "store/messages.hpp"

namespace boldloop {

void RegistrySink::start(const std::string& run_id, const RunInfo& info) {
  feed_.reset();
  is_open_ended_ = info.is_open_ended;
  start_.emplace(to_message(info)).mutable_key()->set_run(run_id);
}

std::unique_ptr<RunFeed> RegistrySink::feed_for(const v1::RunStart& start,
                                                const v1::Volume& first) {
  const std::string id = start.key().run();
  const auto old = registry_->recovered_run(id.substr(0, id.rfind('-') + 1));
  if (!old) return registry_->start_run(start);
  try {
    old->check_repeat(first);
    if (old->has_ended()) {
      log::info("its files are of a run that ended before the restart, and are passed over");
      return nullptr;
    }
    v1::RunStart rejoining = start;
    *rejoining.mutable_key() = old->sender_key();
    return registry_->start_run(rejoining);
  } catch (const Conflict&) {  // It is another scan under the same name.
    return registry_->start_run(start);
  }
}

void RegistrySink::volume(NumberedVolume volume) {
  v1::Volume message = to_message(std::move(volume));
  message.set_sent_unix_ns(unix_now_ns());
  if (const auto start = std::exchange(start_, {})) {
    feed_ = feed_for(*start, message);
    if (feed_ && is_open_ended_) feed_->note_open_ended_export();
  }
  if (feed_) feed_->send(std::move(message));
}

void RegistrySink::alarm(const std::string& text) {
  if (feed_) feed_->raise_alarm(text);
}

RunSink::Demand RegistrySink::demand() const {
  if (feed_ && feed_->run().has_ended()) return Demand::ended;
  return feed_ && feed_->run().is_whole() ? Demand::satisfied : Demand::more;
}

void RegistrySink::end(bool complete) {
  const auto feed = std::exchange(feed_, nullptr);
  if (feed && (complete || !leaves_run_open_))
    feed->end(complete ? v1::RUN_OUTCOME_COMPLETE : v1::RUN_OUTCOME_ABORTED);
}

}  // namespace boldloop
