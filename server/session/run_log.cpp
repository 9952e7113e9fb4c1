#include "session/run_log.hpp"

#include <algorithm>

#include "base/conflict.hpp"
#include "store/run_status.hpp"
#include "store/study/blinding.hpp"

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

RunLog::RunLog(v1::RunStarted started, const v1::RunIdentity& identity)
    : started_(std::move(started)), clock_(started_) {
  status_.set_run(started_.key().run());
  status_.set_ordinal(started_.ordinal());
  if (started_.has_protocol()) *status_.mutable_identity() = identity;
  status_.set_planned_volumes(started_.protocol().volumes());
}

void RunLog::attach_scan(const std::string& sender_run, RunInfo info) {
  const std::lock_guard lock(mutex_);
  info_ = std::move(info);
  acknowledgement_.mutable_key()->set_session(started_.key().session());
  acknowledgement_.mutable_key()->set_run(sender_run);
  sender_left_ = Clock::now();
}

bool RunLog::awaits_scan() const {
  const std::lock_guard lock(mutex_);
  return !acknowledgement_.has_key();
}

v1::RunKey RunLog::sender_key() const {
  const std::lock_guard lock(mutex_);
  return acknowledgement_.key();
}

bool RunLog::is_named(const std::string& run) const {
  const std::lock_guard lock(mutex_);
  return run == started_.key().run() ||
         (acknowledgement_.has_key() && run == acknowledgement_.key().run());
}

v1::RunStatus RunLog::status() const {
  const std::lock_guard lock(mutex_);
  v1::RunStatus status = status_;
  if (started_.blinded() && status.has_quality()) blind(*status.mutable_quality());
  return status;
}

bool RunLog::has_ended() const {
  const std::lock_guard lock(mutex_);
  return status_.outcome() != v1::RUN_OUTCOME_UNSPECIFIED;
}

bool RunLog::is_whole() const {
  const std::lock_guard lock(mutex_);
  return status_.planned_volumes() > 0 && status_.volumes() >= status_.planned_volumes();
}

void RunLog::publish(const v1::VolumeUpdate& update, bool is_restored) {
  const double age_s = is_restored ? seconds_since_unix(update.feedback().published_unix_ns()) : 0;
  if (is_restored) ++restored_volumes_;
  {
    const std::lock_guard lock(mutex_);
    updates_.emplace_back(update.SerializeAsString(), seconds_after(Clock::now(), -age_s));
    count_update(status_, update);
    if (update.feedback().has_value()) last_value_ = update.volume();
  }
  published_.notify_all();
}

void RunLog::set_alignment(const v1::Alignment& alignment) {
  const std::lock_guard lock(mutex_);
  count_alignment(status_, alignment);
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

void RunLog::set_aside(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  status_.set_set_aside(reason);
}

std::optional<v1::DisplayMessage> RunLog::wait_for(Position& position,
                                                   Clock::time_point deadline) const {
  std::unique_lock lock(mutex_);
  std::size_t& cue = position.cue.emplace(position.cue ? *position.cue : clock_.current());
  v1::DisplayMessage message;
  for (auto now = Clock::now(); message.kind_case() == v1::DisplayMessage::KIND_NOT_SET;
       now = Clock::now()) {
    const bool has_ended = status_.outcome() != v1::RUN_OUTCOME_UNSPECIFIED;
    if (!has_ended && clock_.due(cue) <= now) {
      *message.mutable_cue() = clock_.cue(cue++);
    } else if (position.volume < updates_.size()) {
      const Stored stored = updates_[position.volume++];
      lock.unlock();  // Every display is woken at once, and needs it.
      auto [update, age_s] = view_of(stored, Viewer::display);
      constexpr double kLateS = 0.1;
      if (age_s >= kLateS) update.set_age_s(age_s);
      *message.mutable_update() = std::move(update);
    } else if (has_ended) {
      *message.mutable_ended() = ending_of(status_);
    } else if (now >= deadline) {
      return std::nullopt;
    } else {
      published_.wait_until(lock, std::min(deadline, clock_.due(cue)));
    }
  }
  return message;
}

bool RunLog::trigger(double age_s) {
  const std::lock_guard lock(mutex_);
  if (status_.triggered()) return false;
  status_.set_triggered(true);
  clock_.start(age_s);
  published_.notify_all();
  return true;
}

void RunLog::correct_clock(double age_s) {
  const std::lock_guard lock(mutex_);
  if (status_.triggered()) clock_.start(age_s);
}

std::optional<double> RunLog::since_trigger_s() const {
  const std::lock_guard lock(mutex_);
  return clock_.elapsed_s();
}

RunLog::Published RunLog::view_of(const Stored& stored, Viewer viewer) const {
  Published result{.age_s = seconds_since(stored.second)};
  result.update.ParseFromString(stored.first);
  if (started_.blinded())
    (viewer == Viewer::display ? blind_for_display : blind_for_operator)(result.update);
  return result;
}

std::vector<RunLog::Published> RunLog::updates(std::size_t first, std::size_t count,
                                               Viewer viewer) const {
  std::vector<Published> found;
  for (std::size_t volume = first; found.size() < count; ++volume) {
    const std::lock_guard lock(mutex_);  // Anew for each, so that the session never waits long.
    if (volume >= updates_.size()) break;
    found.push_back(view_of(updates_[volume], viewer));
  }
  return found;
}

std::optional<RunLog::Published> RunLog::last_value() const {
  const std::lock_guard lock(mutex_);
  return last_value_ ? std::optional(view_of(updates_[*last_value_], Viewer::display))
                     : std::nullopt;
}

std::optional<v1::Cue> RunLog::current_cue() const {
  const std::lock_guard lock(mutex_);
  const std::size_t cue = clock_.current();
  if (status_.outcome() != v1::RUN_OUTCOME_UNSPECIFIED || clock_.due(cue) > Clock::now())
    return std::nullopt;
  return clock_.cue(cue);
}

std::vector<v1::Block> RunLog::markers() const {
  const std::lock_guard lock(mutex_);
  return markers_;
}

std::optional<double> RunLog::age_s(std::optional<std::uint32_t> volume) const {
  const std::lock_guard lock(mutex_);
  const std::size_t place = volume ? *volume : updates_.size() - 1;
  return place < updates_.size() ? std::optional(seconds_since(updates_[place].second))
                                 : std::nullopt;
}

std::pair<std::size_t, bool> RunLog::add_marker(const v1::Block& marker, bool is_timed) {
  constexpr std::size_t kMostMarkers = 5000;
  constexpr double kSameTimeS = 1e-6;
  const std::lock_guard lock(mutex_);
  for (std::size_t i = is_timed || markers_.empty() ? 0 : markers_.size() - 1; i < markers_.size();
       ++i) {
    if (markers_[i].condition() == marker.condition() &&
        (!is_timed || std::abs(markers_[i].onset_s() - marker.onset_s()) < kSameTimeS))
      return {i, false};
  }
  if (!markers_.empty() && marker.onset_s() < markers_.back().onset_s()) {
    throw Conflict("the marker comes before the last one, which was at {:g} s. Send them in order.",
                   markers_.back().onset_s() + started_.lead_s());
  }
  if (markers_.size() == kMostMarkers) throw Error("a run has at most {} markers.", kMostMarkers);
  markers_.push_back(marker);
  return {markers_.size() - 1, true};
}

void RunLog::note_recorded(Reports reports) {
  const std::lock_guard lock(mutex_);
  recorded_.has_trigger = recorded_.has_trigger || reports.has_trigger;
  recorded_.markers += reports.markers;
}

RunLog::Reports RunLog::recorded() const {
  const std::lock_guard lock(mutex_);
  return recorded_;
}

bool RunLog::add_shown(std::uint32_t volume) {
  const std::lock_guard lock(mutex_);
  if (volume >= updates_.size())
    throw Error("volume {} has had no update yet, so nothing of it can have been shown.", volume);
  const bool is_new = shown_.insert(volume).second;
  status_.set_shown_values(shown_.size());
  return is_new;
}

v1::Acknowledgement RunLog::draft_acknowledgement() const {
  const std::lock_guard lock(mutex_);
  v1::Acknowledgement draft;
  draft.set_next_volume(status_.volumes());
  draft.set_decided_volumes(status_.decided_volumes());
  draft.set_outcome(status_.outcome());
  *draft.mutable_alarms() = status_.alarms();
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
  if (acknowledgement_.has_key()) *acknowledgement.mutable_key() = acknowledgement_.key();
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
  if (!first_number_and_hash_) {
    first_number_and_hash_ = seen;
    first_sent_unix_ns_ = volume.sent_unix_ns();
  }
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
  if (senders_ > 0 || !acknowledgement_.has_key()) return std::nullopt;
  return Clock::now() - sender_left_;
}

v1::UnfinishedRun RunLog::as_unfinished() const {
  const std::lock_guard lock(mutex_);
  v1::UnfinishedRun run;
  *run.mutable_key() = acknowledgement_.key();
  run.set_repetition_time_s(info_.acquisition.repetition_time_s);
  run.set_first_sent_unix_ns(first_sent_unix_ns_);
  return run;
}

}  // namespace boldloop
