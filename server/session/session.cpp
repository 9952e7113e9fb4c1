#include "session/session.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/chrono.h>

#include "base/conflict.hpp"
#include "base/log.hpp"
#include "session/description.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kQueueBytes = 32 * kMegabyte;
constexpr std::size_t kRememberedRuns = 32;
constexpr std::chrono::milliseconds kTimeoutCheck{250};

Path folder_for(const std::string& id, const SessionSettings& settings) {
  const std::string name =
      fmt::format("{:%Y-%m-%d_%H%M%S}_{}", fmt::localtime(std::time(nullptr)), id);
  Path folder = settings.site.data_dir / name;
  // An id can come again within a second, or within an hour that the clock repeats.
  std::error_code ignored;
  while (std::filesystem::exists(folder, ignored)) folder += "+";
  log::info({.session = id}, "opened, recording to {}", folder.string());
  return folder;
}

}  // namespace

Session::Session(std::string id, const SessionSettings& settings, std::unique_ptr<Visit> visit,
                 std::optional<std::string> study)
    : settings_(&settings),
      visit_(std::move(visit)),
      seal_(visit_ && settings.study->folder.is_blinded() ? settings.study->folder.own_seal()
                                                          : std::nullopt),
      opened_(
          describe(std::move(id), settings, visit_.get(), study.value_or(""), seal_.has_value())),
      files_{settings.model, visit_ ? visit_->head_before(opened_.session()) : nullptr},
      folder_(folder_for(opened_.session(), settings)),
      archiver_(settings.study ? std::make_unique<Archiver>(folder_) : nullptr),
      trainer_(visit_ ? std::make_unique<Trainer>(*visit_, opened_.session()) : nullptr),
      journal_(folder_, opened_.session()),
      queue_(kQueueBytes),
      study_(std::move(study)),
      thread_([this] { run(nullptr); }) {}

Session::Session(Path folder, v1::SessionOpened opened, const SessionSettings& settings)
    : settings_(&settings),
      visit_(opened.participant().empty()
                 ? nullptr
                 : std::make_unique<Visit>(*settings.study, opened.participant(), opened.visit())),
      seal_(opened.blinded() ? settings.study->folder.own_seal() : std::nullopt),
      opened_(std::move(opened)),
      files_{settings.model, visit_ ? visit_->head_before(opened_.session()) : nullptr},
      folder_(std::move(folder)),
      archiver_(settings.study ? std::make_unique<Archiver>(folder_) : nullptr),
      trainer_(visit_ ? std::make_unique<Trainer>(*visit_, opened_.session()) : nullptr),
      journal_(folder_, opened_.session(), /*is_new=*/false),
      queue_(kQueueBytes),
      study_(visit_ ? std::nullopt : std::optional(opened_.study())) {
  std::promise<void> restored;
  auto outcome = restored.get_future();
  thread_ = std::jthread([this, own = std::move(restored)]() mutable { run(&own); });
  outcome.get();
}

void Session::run(std::promise<void>* restored) {
  Recorder recorder(opened_, files_, seal_, journal_, archiver_.get(), visit_.get(),
                    restored == nullptr);
  Conductor conductor(opened_, files_, *settings_, recorder, view_);
  if (restored != nullptr) {
    try {
      restore(conductor, recorder);
    } catch (const std::exception&) {
      restored->set_exception(std::current_exception());
      return;
    }
    restored->set_value();
  }
  auto last_active = Clock::now();
  while (!queue_.drained()) {
    watch_disk();
    if (auto input = queue_.pop(Clock::now() + kTimeoutCheck)) {
      conductor.handle(std::move(*input));
      last_active = Clock::now();
    } else if (conductor.has_scan()) {
      conductor.watch_sender();
      last_active = Clock::now();
    } else if (seconds_since(last_active) > settings_->site.session_timeout_s) {
      const std::unique_lock no_run_is_starting(start_mutex_, std::try_to_lock);
      if (no_run_is_starting && queue_.empty()) begin_closing();
    }
  }
  if (journal_.is_slow()) log::warning({.session = id()}, "closing waits for the disk.");
  if (trainer_) trainer_->cancel();
  if (suspended_) {
    journal_.finish();
  } else {
    conductor.close();
  }
  finished_ = true;
}

void Session::watch_disk() {
  constexpr double kCalmS = 10;
  if (journal_.is_slow()) slow_until_ = seconds_after(Clock::now(), kCalmS);
  const bool is_slow = Clock::now() < slow_until_;
  if (is_disk_slow_.exchange(is_slow) == is_slow || !journal_.failure().empty()) return;
  if (is_slow) {
    log::alarm({.session = id()},
               "the disk is 5 s behind. Feedback goes on, but what comes now cannot be recovered "
               "after a crash.");
  } else {
    log::info({.session = id()}, "the disk has caught up");
  }
}

void Session::begin_closing() {
  open_ = false;
  queue_.close();
}

void Session::suspend() {
  suspended_ = open_.load();
  close();
}

void Session::close() {
  std::call_once(closed_, [this] {
    begin_closing();
    thread_.join();
  });
}

std::optional<std::string> Session::study() const {
  const std::lock_guard lock(runs_mutex_);
  return study_;
}

std::shared_ptr<RunLog> Session::find_run(const std::string& run) const {
  const std::lock_guard lock(runs_mutex_);
  const auto found =
      std::ranges::find_if(runs_, [&](const auto& log) { return log->is_named(run); });
  return found == runs_.end() ? nullptr : *found;
}

std::shared_ptr<RunLog> Session::find_run(std::uint32_t ordinal) const {
  const std::lock_guard lock(runs_mutex_);
  const auto found =
      std::ranges::find(runs_, ordinal, [](const auto& log) { return log->started().ordinal(); });
  return found == runs_.end() ? nullptr : *found;
}

std::shared_ptr<RunLog> Session::find_run_sent_as(const std::string& prefix) const {
  const std::lock_guard lock(runs_mutex_);
  for (const auto& run : std::views::reverse(runs_)) {
    if (run->sender_key().run().starts_with(prefix)) return run;
  }
  return nullptr;
}

std::shared_ptr<RunLog> Session::last_run() const {
  const std::lock_guard lock(runs_mutex_);
  return runs_.empty() ? nullptr : runs_.back();
}

std::shared_ptr<RunLog> Session::current_run() const {
  const auto run = last_run();
  return run && !run->has_ended() ? run : nullptr;
}

bool Session::awaits_scan() const {
  const auto run = current_run();
  return run && run->awaits_scan();
}

Visit& Session::visit() const {
  if (!visit_)
    throw Conflict(
        "session {} has no participant. Open one with `session open`, in a daemon that has a "
        "--study.",
        id());
  if (!open_)
    throw Conflict("session {} is closed. Go on with `session open {} --visit {}`.", id(),
                   visit_->participant(), visit_->number());
  return *visit_;
}

Trainer& Session::trainer() const {
  static_cast<void>(visit());
  return *trainer_;
}

Archiver& Session::archiver() const {
  if (!archiver_)
    throw Conflict(
        "the daemon has no --study, and so keeps no dataset. Give the session's folder, {}.",
        folder_.string());
  return *archiver_;
}

SessionInput Session::make_run(const std::string& id, PreparedRun prepared,
                               double repetition_time_s) {
  v1::RunStarted started = announce(opened_, prepared);
  started.mutable_key()->set_session(opened_.session());
  started.mutable_key()->set_run(id);
  started.set_ordinal(++run_count_);
  started.set_repetition_time_s(repetition_time_s);
  auto run = std::make_shared<RunLog>(started, prepared.plan.identity());
  SessionInput input{.run = run, .models = std::move(prepared.models)};
  *prepared.plan.mutable_key() = started.key();
  *input.record.mutable_run_plan() = std::move(prepared.plan);
  return input;
}

PreparedRun Session::unplanned_run() const {
  return {.models = files_.served ? ModelFiles{files_.served} : ModelFiles()};
}

std::shared_ptr<RunLog> Session::add_run(const std::string& id, PreparedRun prepared,
                                         double repetition_time_s) {
  SessionInput input = make_run(id, std::move(prepared), repetition_time_s);
  const auto run = input.run;
  return queue_.push(input, 0) ? run : nullptr;
}

void Session::remember(const std::shared_ptr<RunLog>& run) {
  const std::lock_guard lock(runs_mutex_);
  if (!runs_.empty() && runs_.back() == run) return;
  if (runs_.size() == kRememberedRuns) runs_.pop_front();
  runs_.push_back(run);
}

std::shared_ptr<RunLog> Session::plan_run(const std::string& protocol,
                                          const std::string& override_reason) {
  const std::lock_guard starting(start_mutex_);
  if (const auto current = current_run()) {
    throw Conflict(
        "run {} is {}. End it first, with `session stop` or `session abort`.",
        current->started().ordinal(),
        current->awaits_scan() ? "started already, and waits for the scanner" : "still going");
  }
  PreparedRun prepared = visit().prepare(protocol, override_reason);
  const std::string run_id =
      fmt::format("{}-{}", run_count_ + 1, prepared.plan.identity().protocol());
  const auto run = add_run(run_id, std::move(prepared), opened_.settings().repetition_time_s());
  if (!run) throw Conflict("session {} has closed. Open it again.", id());
  remember(run);
  return run;
}

std::shared_ptr<RunLog> Session::start_scan(v1::RunStart start, const RunInfo& info) {
  const std::lock_guard starting(start_mutex_);
  if (auto known = find_run(start.key().run()); known && !known->awaits_scan()) {
    if (known->info().grid.same_as(info.grid) &&
        known->info().acquisition.repetition_time_s == info.acquisition.repetition_time_s)
      return known;
    throw Conflict(
        "the session already has a run '{}' with another grid or TR. Give each run its own id.",
        start.key().run());
  }
  auto run = current_run();
  if (!run || !run->awaits_scan()) {
    run = add_run(start.key().run(), unplanned_run(), info.acquisition.repetition_time_s);
  }
  if (!run) return nullptr;
  run->attach_scan(start.key().run(), info);
  start.mutable_key()->set_session(id());
  SessionInput input{.run = run};
  input.record.set_unix_ns(unix_now_ns());
  *input.record.mutable_run_start() = std::move(start);
  if (!queue_.push(input, 0)) return nullptr;
  remember(run);
  const std::lock_guard lock(runs_mutex_);
  study_ = info.study;
  return run;
}

void Session::submit(const std::shared_ptr<RunLog>& run, v1::JournalRecord record) {
  if (record.unix_ns() == 0) record.set_unix_ns(unix_now_ns());
  const std::size_t bytes = record.volume().voxels().size();
  SessionInput input{.run = run, .record = std::move(record)};
  queue_.push(input, bytes);
}

bool Session::command(const std::shared_ptr<RunLog>& run, v1::JournalRecord record) {
  SessionInput input{.run = run,
                     .record = std::move(record),
                     .ended_by = "the operator",
                     .receipt = std::make_shared<Receipt>()};
  const auto handled = input.receipt->handled.get_future();
  const auto recorded = input.receipt->recorded.get_future();
  if (!queue_.push(input, 0)) return true;
  handled.wait();
  while (recorded.wait_for(kTimeoutCheck) != std::future_status::ready) {
    if (journal_.is_slow()) return false;
  }
  return true;
}

void Session::require_journal() {
  if (!await_journal())
    throw Conflict("the disk has not caught up with session {}. Check it, and try again.", id());
}

std::size_t Session::mark(const std::shared_ptr<RunLog>& run, const v1::Block& marker,
                          bool is_timed) {
  const std::lock_guard in_order(marker_mutex_);
  const auto [place, is_new] = run->add_marker(marker, is_timed);
  v1::JournalRecord record;
  *record.mutable_marker() = marker;
  if (is_new) submit(run, std::move(record));
  return place;
}

bool Session::continues_pulses(double age_s) {
  const std::lock_guard lock(runs_mutex_);
  return pulses_.continues_train(age_s, opened_.settings().repetition_time_s());
}

v1::SessionStatus Session::status() const {
  v1::SessionStatus status;
  status.set_session(id());
  status.set_study(study().value_or(""));
  status.set_model_hash(opened_.model_hash());
  status.set_journal_failure(journal_.failure());
  status.set_is_disk_slow(is_disk_slow_ || journal_.is_slow());
  status.set_participant(opened_.participant());
  status.set_visit(opened_.visit());
  status.set_blinded(opened_.blinded());
  if (archiver_) status.set_export_failure(archiver_->failure());
  if (visit_) {
    visit_->sources().describe(status);
    status.set_has_go_ahead(visit_->has_go_ahead());
  }
  const std::lock_guard lock(runs_mutex_);
  for (const auto& run : runs_) *status.add_runs() = run->status();
  return status;
}

}  // namespace boldloop
