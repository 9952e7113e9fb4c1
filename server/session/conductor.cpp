#include "session/conductor.hpp"

#include <utility>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "store/messages.hpp"
#include "store/run_status.hpp"

namespace boldloop {
namespace {

using Record = v1::JournalRecord;

/// Far more than decoding takes, and far less than a TR.
constexpr Seconds kFreshFor{0.1};

log::Subject name_of(const RunLog& run) {
  return {run.started().key().session(), std::to_string(run.started().ordinal())};
}

}  // namespace

v1::JournalRecord set_aside_record(const RunLog& run, const std::string& reason) {
  Record record;
  *record.mutable_set_aside()->mutable_key() = run.started().key();
  record.mutable_set_aside()->set_reason(reason);
  return record;
}

Conductor::Conductor(const v1::SessionOpened& opened, const SessionFiles& files,
                     const SessionSettings& settings, Recorder& recorder, LiveView& view)
    : session_{opened.session()},
      settings_(&settings),
      recorder_(&recorder),
      view_(&view),
      engine_(opened, files) {}

void Conductor::handle(SessionInput input) {
  if (input.record.has_run_plan()) {
    plan_run(input);
  } else if (input.record.has_run_start()) {
    start_scan(input);
  } else if (!input.run || input.record.has_shown() || input.record.has_set_aside()) {
    handle_for_session(input);
  } else if (run_ && input.run == run_->log) {
    handle_for_run(input);
  }
  if (!input.receipt) return;
  input.receipt->handled.set_value();
  recorder_->when_recorded([receipt = input.receipt] { receipt->recorded.set_value(); });
}

void Conductor::handle_for_session(SessionInput& input) {
  Record& record = input.record;
  if (record.has_allow_other_head() && engine_.apply(record)) {
    log::warning(session_, "the operator allows another head.");
  } else if (record.has_allow_phase_encoding()) {
    engine_.apply(record);
    log::warning(session_, "the operator allows another phase encoding.");
  } else if (record.has_set_aside()) {
    log::warning(name_of(*input.run), "the operator sets it aside.");
    input.run->set_aside(record.set_aside().reason());
    if (run_ && input.run == run_->log) end_run(v1::RUN_OUTCOME_ABORTED, "aborted by the operator");
    set_aside(input.run, std::move(record));
    return;
  } else if (!record.has_shown()) {
    return;
  }
  recorder_->add(std::move(record), input.run);
}

void Conductor::handle_for_run(SessionInput& input) {
  Record& record = input.record;
  if (record.has_volume()) {
    if (record.volume().number() >= run_->next_volume) take_volume(input);
  } else if (record.has_alarm()) {
    // One that comes in a silence is about it.
    if (seconds_since(run_->last_heard) > 1) run_->is_silence_told = true;
    raise_alarm(record.alarm().text());
  } else if (record.has_gap()) {
    skip_to(record.gap().next_volume());
  } else if (record.has_marker() || record.has_trigger()) {
    const std::string alarm =
        record.has_marker() ? run_->watch.at_marker(record.marker(), run_->next_volume) : "";
    engine_.apply(record);
    recorder_->add(std::move(record), run_->log);
    raise_new_alarm(alarm);
  } else {
    take_end(record.run_ended().outcome(), input.ended_by);
  }
}

void Conductor::take_end(v1::RunOutcome outcome, const char* ended_by) {
  // A whole run counts however its scan ends, but a journal's own ruling stands.
  const bool is_saved = run_->log->is_whole() && !recorder_->is_restoring();
  if ((outcome == v1::RUN_OUTCOME_ABORTED && !is_saved) ||
      (run_->next_volume == 0 && run_->log->started().has_protocol())) {
    end_run(v1::RUN_OUTCOME_ABORTED, fmt::format("aborted by {}", ended_by));
  } else {
    raise_new_alarm(RunWatch::at_end(run_->log->status()));
    end_run(v1::RUN_OUTCOME_COMPLETE, "complete");
  }
}

void Conductor::plan_run(SessionInput& input) {
  interrupt_run("another run started");
  const log::Subject name = name_of(*input.run);
  run_ = std::make_unique<Run>(
      Run{input.run, name, Commentary(name), RunWatch(settings_->study_settings())});
  const PreparedRun run{input.record.run_plan(), models_ = std::move(input.models)};
  engine_.prepare(run);
  if (run.plan.identity().number() > 0)
    log::info(run_->name, "{} waits for the scanner", run_title(run.plan.identity()));
  recorder_->add_plan(run);
}

void Conductor::start_scan(SessionInput& input) {
  if (!run_ || input.run != run_->log) return;  // It was stopped at this very moment.
  const RunInfo& info = input.run->info();
  engine_.start_run(info);
  log::info(run_->name, "started as '{}', {} at a TR of {:g} s",
            input.record.run_start().key().run(), info.grid.shape(),
            info.acquisition.repetition_time_s);
  for (const auto& file : models_) run_->commentary.compare(*file->space, info.acquisition);
  recorder_->add(std::move(input.record), run_->log);
  raise_new_alarm(run_->watch.at_start(*run_->log));
}

bool Conductor::is_late(std::uint32_t number) {
  const double tr_s = run_->log->info().acquisition.repetition_time_s;
  const auto last = run_->last_taken;
  if (!last) return run_->pace.is_late(settings_->outage.delay_of_new_run_s(), tr_s);
  const double missing_s = (number - *last - 1) * tr_s;
  const double interval_s = run_->log->age_s(last).value_or(0) - missing_s;
  return run_->pace.is_late(interval_s, tr_s);
}

void Conductor::take_volume(SessionInput& input) {
  const v1::Volume& volume = input.record.volume();
  skip_to(volume.number());
  Step step = engine_.process(volume.number(), &volume);
  v1::Feedback& feedback = *step.output.mutable_update()->mutable_feedback();
  feedback.set_delayed((!input.sent && is_late(volume.number())) ||
                       Clock::now() - input.received > kFreshFor);
  run_->last_taken = volume.number();
  feedback.set_sent_unix_ns(volume.sent_unix_ns());
  feedback.set_received_unix_ns(input.record.unix_ns());
  if (input.sent) step.output = std::move(*input.sent);
  const std::vector<v1::Alignment> rulings = publish(step);

  const double waited_s = seconds_since(input.received);
  if (!input.sent) metrics::observe(metrics::Timer::feedback, waited_s);
  if (const auto elapsed_s = run_->log->since_trigger_s())
    input.record.set_since_trigger_s(*elapsed_s - waited_s);
  view_->show(run_->log->info().grid, volume, step);
  for (const v1::Alignment& ruling : rulings) run_->commentary.note(ruling);
  run_->commentary.note(volume.number(), step.output.update().measurement());
  const std::string alarm = run_->watch.after(step.output.update(), *run_->log, input.received);
  recorder_->add(std::move(input.record), run_->log);
  for (std::size_t i = 0; i < rulings.size(); ++i)
    recorder_->add_ruling(rulings[i], step.rulings[i].alignment.adaptation);
  recorder_->add(std::move(step.output), run_->log);
  raise_new_alarm(alarm);
}

std::vector<v1::Alignment> Conductor::publish(Step& step) {
  if (step.new_reference) reference_ = {run_->log->started().key().run(), run_->next_volume};
  std::vector<v1::Alignment> rulings;
  for (const Ruling& ruling : step.rulings) {
    v1::Alignment& message = rulings.emplace_back(to_message(ruling));
    message.set_reference_run(reference_.first);
    message.set_reference_volume(reference_.second);
    run_->log->set_alignment(message);
  }
  v1::Feedback& feedback = *step.output.mutable_update()->mutable_feedback();
  if (feedback.published_unix_ns() == 0) feedback.set_published_unix_ns(unix_now_ns());
  run_->log->publish(step.output.update(), recorder_->is_restoring());
  if (!recorder_->is_restoring())
    metrics::count(metrics::Counter::volumes,
                   status_word(step.output.update().measurement().status()));
  ++run_->next_volume;
  run_->last_heard = Clock::now();
  run_->is_silence_told = false;
  return rulings;
}

void Conductor::skip_to(std::uint32_t number) {
  if (number <= run_->next_volume) return;
  log::warning(run_->name, "volumes {} to {} never came.", run_->next_volume, number - 1);
  while (run_->next_volume < number) {
    Step step = engine_.process(run_->next_volume, nullptr);
    publish(step);
    // Even a missing volume has a condition, and may end a block.
    recorder_->add(std::move(step.output), run_->log);
  }
  Record record;
  record.mutable_gap()->set_next_volume(number);
  recorder_->add(std::move(record), run_->log);
}

void Conductor::raise_alarm(const std::string& text) {
  if (text.empty() || !run_->log->add_alarm(text)) return;
  log::alarm(run_->name, "{}", text);
  Record record;
  record.mutable_alarm()->set_text(text);
  recorder_->add(std::move(record), run_->log);
}

void Conductor::raise_new_alarm(const std::string& text) {
  if (!recorder_->is_restoring()) raise_alarm(text);
}

void Conductor::interrupt_run(std::string_view cause) {
  if (!run_) return;
  const v1::Protocol& protocol = run_->log->started().protocol();
  if (protocol.kind() != v1::Protocol::KIND_UNPLANNED &&
      run_->next_volume >= std::max(protocol.volumes(), 1U)) {
    end_run(v1::RUN_OUTCOME_COMPLETE, "complete");
  } else {
    end_run(v1::RUN_OUTCOME_ABORTED, fmt::format("aborted, because {}", cause));
  }
}

void Conductor::end_run(v1::RunOutcome outcome, std::string_view why) {
  const v1::RunStatus status = run_->log->status();
  if (outcome == v1::RUN_OUTCOME_COMPLETE && settings_->study && status.has_refusal() &&
      status.decided_volumes() == 0) {
    set_aside(run_->log, set_aside_record(*run_->log, "It was refused from start to end."));
  } else if (outcome == v1::RUN_OUTCOME_COMPLETE) {
    // Before the end shows, since the next run's plan depends on it.
    recorder_->keep_run(*run_->log, engine_.ranges());
  }
  Record record;
  record.mutable_run_ended()->set_outcome(outcome);
  engine_.apply(record);
  recorder_->keep_head(engine_.head());
  if (outcome != v1::RUN_OUTCOME_COMPLETE || status.has_refusal()) view_->doubt_reference();
  *record.mutable_run_ended() = run_->log->end(outcome);
  if (!recorder_->is_restoring()) metrics::count(metrics::Counter::runs, outcome_word(outcome));
  log::info(run_->name, "{}; {} of {} volumes were usable", why,
            record.run_ended().decided_volumes(), record.run_ended().volumes());
  recorder_->add(std::move(record), run_->log);
  run_.reset();
}

void Conductor::set_aside(const std::shared_ptr<RunLog>& run, Record record) {
  run->set_aside(record.set_aside().reason());
  engine_.apply(record);
  if (!run_) recorder_->keep_head(engine_.head());
  view_->doubt_reference();
  recorder_->add(std::move(record), run);
}

void Conductor::watch_sender() {
  // Longer than an export's own alarm takes, which says more.
  const double patience_s = 3 * run_->log->info().acquisition.repetition_time_s + 4;
  // A sender may connect long before its scan begins.
  if (run_->next_volume > 0 && seconds_since(run_->last_heard) > patience_s &&
      !run_->log->is_whole() && !std::exchange(run_->is_silence_told, true)) {
    raise_alarm(fmt::format(
        "its sender has been silent since {} volumes came. Check the sender and the network.",
        run_->next_volume));
  }
  if (run_->log->time_without_sender() > Seconds(settings_->site.sender_timeout_s))
    interrupt_run("its sender did not come back");
}

void Conductor::close() {
  interrupt_run("the session closed");
  recorder_->close();
  log::info(session_, "closed");
}

}  // namespace boldloop
