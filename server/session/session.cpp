#include "session/session.hpp"

#include <algorithm>

#include <fmt/chrono.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "session/conflict.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kQueueBytes = 32 * kMegabyte;
constexpr std::size_t kRememberedRuns = 32;
constexpr std::chrono::milliseconds kTimeoutCheck{250};

Path folder_for(const std::string& id, const SessionSettings& settings) {
  const std::string name =
      fmt::format("{:%Y-%m-%d_%H%M%S}_{}", fmt::localtime(std::time(nullptr)), id);
  Path folder = settings.site.data_dir / name;
  log::info("session {}: opened, recording to {}", id, folder.string());
  return folder;
}

void check_reason(const std::string& reason) {
  constexpr std::size_t kLongestReason = 1000;
  if (trimmed(reason).empty() || reason.size() > kLongestReason) {
    throw Error("give a reason of 1 to {} characters; it goes into the journal.", kLongestReason);
  }
}

}  // namespace

Session::Session(std::string id, std::string study, const SessionSettings& settings)
    : id_(std::move(id)),
      study_(std::move(study)),
      settings_(&settings),
      journal_(folder_for(id_, settings), settings.model),
      queue_(kQueueBytes),
      thread_([this] { run(); }) {}

void Session::run() {
  Conductor conductor(id_, study_, *settings_, journal_);
  auto last_active = Clock::now();
  while (!queue_.drained()) {
    if (auto input = queue_.pop(Clock::now() + kTimeoutCheck)) {
      conductor.handle(std::move(*input));
      last_active = Clock::now();
    } else if (conductor.has_run()) {
      conductor.abort_run_if_abandoned();
      last_active = Clock::now();
    } else if (seconds_since(last_active) > settings_->site.session_timeout_s) {
      const std::unique_lock no_run_is_starting(start_mutex_, std::try_to_lock);
      if (!no_run_is_starting || !queue_.empty()) continue;
      open_ = false;
      queue_.close();
    }
  }
  conductor.close();
  journal_.finish();
}

void Session::close() {
  std::call_once(closed_, [this] {
    open_ = false;
    queue_.close();
    thread_.join();
  });
}

std::shared_ptr<RunLog> Session::find_run(const std::string& run) const {
  const std::lock_guard lock(runs_mutex_);
  const auto found =
      std::ranges::find(runs_, run, [](const auto& log) { return log->started().key().run(); });
  return found == runs_.end() ? nullptr : *found;
}

std::shared_ptr<RunLog> Session::current_run() const {
  const std::lock_guard lock(runs_mutex_);
  return runs_.empty() || runs_.back()->has_ended() ? nullptr : runs_.back();
}

std::shared_ptr<RunLog> Session::start_run(v1::RunStart start, const RunInfo& info) {
  const std::lock_guard starting(start_mutex_);
  if (auto known = find_run(start.key().run())) {
    if (known->info().grid.same_as(info.grid) &&
        known->info().acquisition.repetition_time_s == info.acquisition.repetition_time_s) {
      return known;
    }
    throw Conflict(
        "the session already has a run '{}' with another grid or TR. Give each run its "
        "own id.",
        start.key().run());
  }
  start.mutable_key()->set_session(id_);
  v1::RunStarted started;
  *started.mutable_key() = start.key();
  started.set_ordinal(++run_count_);
  started.set_repetition_time_s(info.acquisition.repetition_time_s);
  for (const std::string& name : settings_->model->model->classes) started.add_classes(name);
  auto run = std::make_shared<RunLog>(std::move(started), info);

  SessionInput input{.run = run};
  input.record.set_unix_ns(unix_now_ns());
  *input.record.mutable_run_start() = std::move(start);
  if (!queue_.push(input, 0)) return nullptr;
  const std::lock_guard lock(runs_mutex_);
  if (runs_.size() == kRememberedRuns) runs_.pop_front();
  runs_.push_back(run);
  return run;
}

void Session::submit(const std::shared_ptr<RunLog>& run, v1::JournalRecord record) {
  record.set_unix_ns(unix_now_ns());
  const std::size_t bytes = record.volume().voxels().size();
  SessionInput input{.run = run, .record = std::move(record)};
  queue_.push(input, bytes);
}

void Session::allow_other_head(const v1::AllowOtherHeadRequest& request) {
  check_reason(request.reason());
  v1::Refusal::Cause cause{};
  const v1::SessionStatus now = status();
  for (const v1::RunStatus& run : now.runs()) {
    if (run.has_alignment()) cause = run.alignment().refusal().cause();
  }
  if (cause != v1::Refusal::CAUSE_OTHER_HEAD) {
    throw Conflict("session {} has not refused a head as someone else's; nothing to allow.", id_);
  }
  v1::JournalRecord record;
  *record.mutable_allow_other_head() = request;
  submit(nullptr, std::move(record));
}

void Session::allow_phase_encoding(const v1::AllowPhaseEncodingRequest& request) {
  check_reason(request.reason());
  const auto was_refused = [](const v1::RunStatus& run) {
    return run.refusal().cause() == v1::Refusal::CAUSE_PHASE_ENCODING;
  };
  if (const v1::SessionStatus now = status(); std::ranges::none_of(now.runs(), was_refused)) {
    throw Conflict("session {} has not refused a phase encoding; nothing to allow.", id_);
  }
  v1::JournalRecord record;
  *record.mutable_allow_phase_encoding() = request;
  submit(nullptr, std::move(record));
}

v1::SessionStatus Session::status() const {
  v1::SessionStatus status;
  status.set_session(id_);
  status.set_study(study_);
  status.set_model_hash(settings_->model->hash);
  status.set_journal_failure(journal_.failure());
  const std::lock_guard lock(runs_mutex_);
  for (const auto& run : runs_) *status.add_runs() = run->status();
  return status;
}

}  // namespace boldloop
