#include "session/run_feed.hpp"

#include "base/conflict.hpp"
#include "store/messages.hpp"

namespace boldloop {
namespace {

void check_number(std::uint32_t number) {
  if (number >= RunInfo::kMaxVolumes) {
    throw Error("volume {}: a run has at most {} volumes, numbered from 0.", number,
                RunInfo::kMaxVolumes);
  }
}

}  // namespace

RunFeed::RunFeed(std::shared_ptr<Session> session, std::shared_ptr<RunLog> run, Outage outage)
    : session_(std::move(session)), run_(std::move(run)), outage_(outage) {
  run_->attach_sender();
}

void RunFeed::send(v1::Volume volume) {
  check_number(volume.number());
  about(fmt::format("volume {}", volume.number()),
        [&] { encoding_of(volume).validate(run_->info().grid, volume.voxels().size()); });
  run_->check_repeat(volume);
  if (run_->has_ended() && volume.number() >= run_->status().volumes()) {
    throw Conflict(
        "volume {} came after its run had ended or been aborted, and is not recorded. "
        "Send it as a new run.",
        volume.number());
  }
  if (run_->started().protocol().by_markers())
    std::this_thread::sleep_until(outage_.displays_back());
  // Only a sender at more than twice real time is ever held back.
  session_->wait_for_disk(
      seconds_after(last_sent_, run_->info().acquisition.repetition_time_s / 2));
  last_sent_ = Clock::now();
  v1::JournalRecord record;
  *record.mutable_volume() = std::move(volume);
  session_->submit(run_, std::move(record));
}

void RunFeed::skip_to(std::uint32_t next_volume) {
  check_number(next_volume);
  v1::JournalRecord record;
  record.mutable_gap()->set_next_volume(next_volume);
  session_->submit(run_, std::move(record));
}

void RunFeed::raise_alarm(const std::string& text) {
  constexpr std::size_t kLongest = 500;
  if (text.size() > kLongest) throw Error("an alarm has at most {} bytes.", kLongest);
  v1::JournalRecord record;
  record.mutable_alarm()->set_text(text);
  session_->submit(run_, std::move(record));
}

void RunFeed::end(v1::RunOutcome outcome) {
  v1::JournalRecord record;
  record.mutable_run_ended()->set_outcome(outcome);
  session_->submit(run_, std::move(record));
}

}  // namespace boldloop
