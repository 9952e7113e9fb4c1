#include "session/conductor.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "base/version.hpp"
#include "store/messages.hpp"
#include "store/space_message.hpp"

namespace boldloop {
namespace {

using Record = v1::JournalRecord;

/// Far more than decoding takes, and far less than a TR.
constexpr Seconds kFreshFor{0.1};

}  // namespace

Conductor::Conductor(std::string session, const std::string& study, const SessionSettings& settings,
                     JournalWriter& journal)
    : session_(std::move(session)),
      settings_(&settings),
      journal_(&journal),
      pipeline_(settings.model->model),
      adaptation_(settings.model->model->space->adaptation) {
  Record record;
  v1::SessionOpened& opened = *record.mutable_session_opened();
  opened.set_session(session_);
  opened.set_study(study);
  opened.set_software_version(software_version());
  opened.set_model_hash(settings.model->hash);
  if (settings.target != kNoLabel) {
    opened.set_target_class(settings.model->model->classes[settings.target]);
  }
  this->journal(std::move(record));
}

void Conductor::handle(SessionInput input) {
  const Record& record = input.record;
  if (record.has_run_start()) {
    start_run(std::move(input));
  } else if (record.has_allow_other_head()) {
    if (!pipeline_.allow_other_head()) return;
    log::warning("session {}: the operator allows another head: {:?}", session_,
                 record.allow_other_head().reason());
    journal_->append(std::move(input.record), [] {});
  } else if (record.has_allow_phase_encoding()) {
    pipeline_.allow_phase_encoding();
    log::warning("session {}: the operator allows another phase encoding: {:?}", session_,
                 record.allow_phase_encoding().reason());
    journal_->append(std::move(input.record), [] {});
  } else if (input.run != run_) {
    return;
  } else if (record.has_volume()) {
    if (record.volume().number() >= next_volume_) take_volume(std::move(input));
  } else if (record.has_alarm()) {
    if (!run_->add_alarm(record.alarm().text())) return;
    log::error("{}: ALARM: {:?}", run_name_, record.alarm().text());
    journal_->append(std::move(input.record), [] {});
  } else if (record.has_gap()) {
    skip_to(record.gap().next_volume());
  } else if (record.run_ended().outcome() == v1::RUN_OUTCOME_ABORTED) {
    end_run(v1::RUN_OUTCOME_ABORTED, "aborted by its sender");
  } else {
    end_run(v1::RUN_OUTCOME_COMPLETE, "complete");
  }
}

void Conductor::start_run(SessionInput input) {
  end_run(v1::RUN_OUTCOME_ABORTED, "aborted, because another run started");
  run_ = std::move(input.run);
  run_name_ = fmt::format("session {}, run {}", session_, run_->started().ordinal());
  next_volume_ = 0;
  commentary_ = Commentary(run_name_);
  pipeline_.start_run(run_->info().acquisition);
  log::info("{}: started as '{}', {} at a TR of {:g} s", run_name_, run_->started().key().run(),
            run_->info().grid.shape(), run_->info().acquisition.repetition_time_s);
  commentary_.compare(*settings_->model->model->space, run_->info().acquisition);
  journal(std::move(input.record));
}

void Conductor::take_volume(SessionInput input) {
  const v1::Volume& volume = input.record.volume();
  skip_to(volume.number());
  const Measurement measurement = pipeline_.process(
      volume.number(), encoding_of(volume).decode(run_->info().grid, volume.voxels()));

  Record ruling;
  if (measurement.alignment) *ruling.mutable_alignment() = adopt(*measurement.alignment);
  Record output;
  *output.mutable_update() = make_update(measurement);
  v1::Feedback& feedback = *output.mutable_update()->mutable_feedback();
  feedback.set_delayed(Clock::now() - input.received > kFreshFor);
  feedback.set_sent_unix_ns(volume.sent_unix_ns());
  feedback.set_received_unix_ns(input.record.unix_ns());
  run_->publish(output.update());
  ++next_volume_;

  commentary_.note(volume.number(), measurement);
  journal(std::move(input.record));
  if (measurement.alignment) journal_adaptation(measurement.alignment->adaptation);
  if (ruling.has_alignment()) journal(std::move(ruling));
  journal_and_acknowledge(std::move(output));
}

void Conductor::skip_to(std::uint32_t number) {
  if (number <= next_volume_) return;
  log::warning("{}: volumes {} to {} never came.", run_name_, next_volume_, number - 1);
  for (; next_volume_ < number; ++next_volume_) run_->publish(make_update({}));
  Record record;
  record.mutable_gap()->set_next_volume(number);
  journal_and_acknowledge(std::move(record));
}

v1::Alignment Conductor::adopt(const Alignment& alignment) {
  if (alignment.registered) {
    reference_run_ = run_->started().key().run();
    reference_volume_ = alignment.volume;
  }
  v1::Alignment message = to_message(alignment);
  message.set_reference_run(reference_run_);
  message.set_reference_volume(reference_volume_);
  run_->set_alignment(message);
  return message;
}

void Conductor::journal_adaptation(const std::shared_ptr<const Adaptation>& adaptation) {
  if (!adaptation || std::exchange(adaptation_, adaptation) == adaptation) return;
  Record record;
  *record.mutable_adaptation() = to_message(*adaptation);
  journal(std::move(record));
}

v1::VolumeUpdate Conductor::make_update(const Measurement& measurement) const {
  const std::vector<std::string>& classes = settings_->model->model->classes;
  v1::VolumeUpdate update;
  update.set_volume(next_volume_);
  *update.mutable_measurement() = to_message(measurement, classes);
  v1::Feedback& feedback = *update.mutable_feedback();
  feedback.set_status(update.measurement().status());
  if (measurement.value) {
    const Model& model = *settings_->model->model;
    const auto [lowest, highest] = model.target_range;
    feedback.set_value(std::clamp((*measurement.value - lowest) / (highest - lowest), 0.0, 1.0));
    feedback.set_signal(model.target);
  } else if (measurement.status == Status::ok) {
    const int shown = settings_->target == kNoLabel ? measurement.label : settings_->target;
    feedback.set_value(measurement.probabilities[shown]);
    feedback.set_signal(classes[shown]);
  }
  feedback.set_published_unix_ns(unix_now_ns());
  return update;
}

void Conductor::end_run(v1::RunOutcome outcome, std::string_view why) {
  if (!run_) return;
  Record record;
  *record.mutable_run_ended() = run_->end(outcome);
  log::info("{}: {}; {} of {} volumes had a value", run_name_, why,
            record.run_ended().decided_volumes(), record.run_ended().volumes());
  journal_and_acknowledge(std::move(record));
  run_.reset();
}

void Conductor::abort_run_if_abandoned() {
  if (run_ && run_->time_without_sender() > Seconds(settings_->site.sender_timeout_s)) {
    end_run(v1::RUN_OUTCOME_ABORTED, "aborted, because its sender did not come back");
  }
}

void Conductor::close() {
  end_run(v1::RUN_OUTCOME_ABORTED, "aborted, because the session closed");
  Record record;
  record.mutable_session_closed();
  journal(std::move(record));
  log::info("session {}: closed", session_);
}

void Conductor::journal(Record record) {
  if (record.unix_ns() == 0) record.set_unix_ns(unix_now_ns());
  journal_->append(std::move(record));
}

void Conductor::journal_and_acknowledge(Record record) {
  record.set_unix_ns(unix_now_ns());
  journal_->append(std::move(record), [run = run_, draft = run_->draft_acknowledgement(),
                                       writer = journal_]() mutable {
    draft.set_journal_failure(writer->failure());
    run->acknowledge(std::move(draft));
  });
}

}  // namespace boldloop
