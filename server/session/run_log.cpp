#include "session/run_log.hpp"

#include <algorithm>

#include "session/conflict.hpp"
#include "store/session_record.hpp"

namespace boldloop {
namespace {

v1::RunEnded ending_of(const v1::RunStatus& status) {
  v1::RunEnded ended;
  ended.set_outcome(status.outcome());
  ended.set_volumes(status.volumes());
  ended.set_decided_volumes(status.decided_volumes());
  if (status.has_refusal()) *ended.mutable_refusal() = status.refusal();
  return ended;
}

}  // namespace

RunLog::RunLog(v1::RunStarted started, RunInfo info)
    : started_(std::move(started)), info_(std::move(info)) {
  status_.set_run(started_.key().run());
  status_.set_ordinal(started_.ordinal());
  *acknowledgement_.mutable_key() = started_.key();
}

v1::RunStatus RunLog::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

bool RunLog::has_ended() const {
  const std::lock_guard lock(mutex_);
  return status_.outcome() != v1::RUN_OUTCOME_UNSPECIFIED;
}

void RunLog::publish(const v1::VolumeUpdate& update) {
  {
    const std::lock_guard lock(mutex_);
    updates_.push_back(update.SerializeAsString());
    count_update(status_, update.measurement());
  }
  published_.notify_all();
}

void RunLog::set_alignment(const v1::Alignment& alignment) {
  const std::lock_guard lock(mutex_);
  *status_.mutable_alignment() = alignment;
  status_.clear_refusal();
}

bool RunLog::add_alarm(const std::string& text) {
  constexpr int kMostAlarms = 32;
  const std::lock_guard lock(mutex_);
  if (status_.alarms_size() == kMostAlarms || std::ranges::count(status_.alarms(), text) > 0)
    return false;
  status_.add_alarms(text);
  return true;
}

v1::RunEnded RunLog::end(v1::RunOutcome outcome) {
  const std::lock_guard lock(mutex_);
  status_.set_outcome(outcome);
  published_.notify_all();
  return ending_of(status_);
}

std::optional<v1::DisplayMessage> RunLog::wait_for(std::uint32_t volume,
                                                   Clock::time_point deadline) const {
  std::unique_lock lock(mutex_);
  const auto ready = [&] {
    return volume < updates_.size() || status_.outcome() != v1::RUN_OUTCOME_UNSPECIFIED;
  };
  if (!published_.wait_until(lock, deadline, ready)) return std::nullopt;
  v1::DisplayMessage message;
  if (volume < updates_.size()) {
    message.mutable_update()->ParseFromString(updates_[volume]);
  } else {
    *message.mutable_ended() = ending_of(status_);
  }
  return message;
}

v1::Acknowledgement RunLog::draft_acknowledgement() const {
  const std::lock_guard lock(mutex_);
  v1::Acknowledgement draft;
  *draft.mutable_key() = started_.key();
  draft.set_next_volume(status_.volumes());
  draft.set_decided_volumes(status_.decided_volumes());
  draft.set_outcome(status_.outcome());
  if (status_.has_refusal()) *draft.mutable_refusal() = status_.refusal();
  return draft;
}

void RunLog::acknowledge(v1::Acknowledgement acknowledgement) {
  const std::lock_guard lock(mutex_);
  // A failing journal can report out of order.
  if (acknowledgement.next_volume() < acknowledgement_.next_volume() ||
      acknowledgement_.outcome() != v1::RUN_OUTCOME_UNSPECIFIED) {
    return;
  }
  acknowledgement_ = std::move(acknowledgement);
  ++acknowledgement_serial_;
  acknowledged_.notify_all();
}

std::optional<v1::Acknowledgement> RunLog::wait_for_acknowledgement(
    std::uint64_t& seen, Clock::time_point deadline) const {
  std::unique_lock lock(mutex_);
  if (!acknowledged_.wait_until(lock, deadline, [&] { return acknowledgement_serial_ > seen; })) {
    return std::nullopt;
  }
  seen = acknowledgement_serial_;
  return acknowledgement_;
}

void RunLog::check_repeat(const v1::Volume& volume) {
  const std::lock_guard lock(mutex_);
  if (first_number_and_hash_ && volume.number() > first_number_and_hash_->first) return;
  const std::pair seen{volume.number(), std::hash<std::string>()(volume.voxels())};
  if (!first_number_and_hash_) first_number_and_hash_ = seen;
  if (seen.first == first_number_and_hash_->first && seen != first_number_and_hash_) {
    throw Conflict(
        "the session already has a run '{}' with other voxels. Give each run its own id.",
        status_.run());
  }
}

void RunLog::attach_sender() {
  const std::lock_guard lock(mutex_);
  ++senders_;
}

void RunLog::detach_sender() {
  const std::lock_guard lock(mutex_);
  --senders_;
  sender_left_ = Clock::now();
}

std::optional<Seconds> RunLog::time_without_sender() const {
  const std::lock_guard lock(mutex_);
  if (senders_ > 0) return std::nullopt;
  return Clock::now() - sender_left_;
}

}  // namespace boldloop
