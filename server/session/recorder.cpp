#include "session/recorder.hpp"

#include "store/space_message.hpp"
#include "store/study/blinding.hpp"

namespace boldloop {

using Record = v1::JournalRecord;

Recorder::Recorder(const v1::SessionOpened& opened, const std::shared_ptr<const ModelFile>& served,
                   std::optional<Seal> seal, JournalWriter& journal, Archiver* archiver,
                   Visit* visit)
    : session_(opened.session()),
      study_(opened.settings()),
      seal_(std::move(seal)),
      journal_(&journal),
      archiver_(archiver),
      visit_(visit) {
  if (served) {
    journal_->keep(served);
    adaptations_[""] = served->model->space->adaptation;
  }
  Record record;
  *record.mutable_session_opened() = opened;
  append(std::move(record));
}

void Recorder::append(Record record, std::function<void()> then) {
  if (record.unix_ns() == 0) record.set_unix_ns(unix_now_ns());
  if (seal_) seal_record(record, *seal_);
  journal_->append(std::move(record), std::move(then));
}

void Recorder::add(Record record, const std::shared_ptr<RunLog>& run) {
  if (record.has_arm_values())
    values_.push_back(record.arm_values().has_real() ? record.arm_values().real() : NAN);
  if (record.has_set_aside() && visit_ != nullptr) {
    visit_->set_aside(session_, run->started().ordinal(), record.set_aside().reason());
    save_participant();
  }
  if (record.has_volume() || record.has_run_start()) {
    append(std::move(record));
    return;
  }
  std::optional<v1::Acknowledgement> draft;
  if (record.has_update() || record.has_gap() || record.has_run_ended())
    draft = run->draft_acknowledgement();
  Archiver* const exporter = run && run->has_ended() ? archiver_ : nullptr;
  append(std::move(record), [run, draft, exporter, writer = journal_]() mutable {
    if (exporter != nullptr) exporter->update_dataset();
    if (!draft) return;
    draft->set_journal_failure(writer->failure());
    run->acknowledge(std::move(*draft));
  });
}

void Recorder::add_plan(const PreparedRun& run) {
  run_ = run;
  values_.clear();
  for (int i = 0; i < run.plan.sources_size(); ++i) {
    journal_->keep(run.models[i]);
    adaptations_[run.plan.sources(i).name()] = run.models[i]->model->space->adaptation;
  }
  Record record;
  *record.mutable_run_plan() = run.plan;
  append(std::move(record), [] {});
}

void Recorder::add_ruling(const v1::Alignment& ruling,
                          const std::shared_ptr<const Adaptation>& adaptation) {
  Record record;
  if (adaptation && std::exchange(adaptations_[ruling.source()], adaptation) != adaptation) {
    *record.mutable_adaptation() = to_message(*adaptation);
    append(record);
  }
  *record.mutable_alignment() = ruling;
  append(std::move(record));
}

void Recorder::keep_run(const RunLog& run, const std::vector<Range>& ranges,
                        const std::shared_ptr<const Image>& head) {
  const v1::RunIdentity& identity = run_.plan.identity();
  if (visit_ == nullptr || identity.kind() == v1::Protocol::KIND_UNPLANNED) return;
  v1::KeptRun kept;
  *kept.mutable_identity() = identity;
  kept.set_session(session_);
  kept.set_ordinal(run.started().ordinal());
  kept.mutable_values()->Add(values_.begin(), values_.end());
  const bool has_adapted = study_.feedback().adapt_s() > 0 && !values_.empty();
  for (int i = 0; has_adapted && i < std::ssize(ranges); ++i) {
    v1::Scale& scale = *kept.add_scales();
    *scale.mutable_signal() = study_.signals(i);
    scale.mutable_range()->set_low(ranges[i].low);
    scale.mutable_range()->set_high(ranges[i].high);
  }
  visit_->keep(kept);

  if (head) archiver_->post([visit = visit_, head] { visit->remember_head(*head); });
  const bool was_refused = run.status().has_refusal();
  for (int i = 0; !was_refused && i < run_.plan.sources_size(); ++i) {
    const std::string& name = run_.plan.sources(i).name();
    if (!run_.models[i]->model->space->is_for_anyone() || !adaptations_[name]) continue;
    archiver_->post([visit = visit_, name, file = run_.models[i], adaptation = adaptations_[name],
                     acquisition = run.info().acquisition] {
      visit->sources().adapt(name, *file, adaptation, acquisition);
    });
  }
  save_participant();
}

void Recorder::save_participant() {
  archiver_->post([visit = visit_] { visit->save(); });
}

void Recorder::close() {
  Record record;
  record.mutable_session_closed();
  append(std::move(record));
  journal_->finish();
  if (archiver_ == nullptr) return;
  if (seal_) archiver_->update_dataset();  // The study may have been unblinded meanwhile.
  archiver_->finish();
}

}  // namespace boldloop
