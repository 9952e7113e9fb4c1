#include "store/session_record.hpp"

#include <algorithm>

#include "scanner/volume_source.hpp"
#include "store/journal_file.hpp"

namespace boldloop {
namespace {

void add_to_run(const v1::JournalRecord& record, v1::RunStatus& run,
                std::vector<v1::VolumeUpdate>& updates) {
  const auto add = [&](const v1::VolumeUpdate& update) {
    updates.push_back(update);
    count_update(run, update.measurement());
  };
  if (record.has_update()) add(record.update());
  while (updates.size() < std::min(record.gap().next_volume(), RunInfo::kMaxVolumes)) {
    v1::VolumeUpdate missing;
    missing.set_volume(updates.size());
    missing.mutable_feedback()->set_status(v1::STATUS_MISSING);
    missing.mutable_measurement()->set_status(v1::STATUS_MISSING);
    add(missing);
  }
  if (record.has_alignment()) {
    *run.mutable_alignment() = record.alignment();
    run.clear_refusal();
  }
  if (record.has_alarm()) run.add_alarms(record.alarm().text());
  if (record.has_run_ended()) run.set_outcome(record.run_ended().outcome());
}

}  // namespace

void count_update(v1::RunStatus& run, const v1::Measurement& measurement) {
  run.set_volumes(run.volumes() + 1);
  if (measurement.status() == v1::STATUS_OK) {
    run.set_decided_volumes(run.decided_volumes() + 1);
    run.clear_refusal();
  }
  if (measurement.has_refusal()) *run.mutable_refusal() = measurement.refusal();
}

SessionRecord read_session_record(const Path& journal) {
  JournalReader reader(journal);
  SessionRecord session;
  v1::RunStatus* run = nullptr;
  while (const auto record = reader.next()) {
    if (record->has_session_opened()) {
      session.status.set_session(record->session_opened().session());
      session.status.set_study(record->session_opened().study());
      session.status.set_model_hash(record->session_opened().model_hash());
    }
    if (record->has_run_start()) {
      run = session.status.add_runs();
      run->set_run(record->run_start().key().run());
      run->set_ordinal(session.status.runs_size());
      session.updates.emplace_back();
    }
    if (run != nullptr) add_to_run(*record, *run, session.updates.back());
    session.closed = record->has_session_closed();
  }
  session.unread_bytes = reader.unread_bytes();
  return session;
}

}  // namespace boldloop
