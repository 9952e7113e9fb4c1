#include "session/recorder.hpp"

#include "store/messages.hpp"
#include "store/space_message.hpp"
#include "store/study/blinding.hpp"

namespace boldloop {

namespace {

using Record = v1::JournalRecord;

/// Of what is published now, for when that is on disk.
std::function<void()> acknowledgement_of(const std::shared_ptr<RunLog>& run,
                                         const JournalWriter& journal) {
  return [run, draft = run->draft_acknowledgement(), &journal]() mutable {
    draft.set_journal_failure(journal.failure());
    run->acknowledge(std::move(draft));
  };
}

/// Neither refused, nor accepted only because the operator allowed another head.
bool shows_own_head(const v1::RunStatus& run) {
  return !run.has_refusal() && std::ranges::none_of(run.alignments(), [](const v1::Alignment& one) {
    return one.source() == kHeadCheckName && one.similarity() < kSameHeadSimilarity;
  });
}

}  // namespace

Recorder::Recorder(const v1::SessionOpened& opened, const SessionFiles& files,
                   std::optional<Seal> seal, JournalWriter& journal, Archiver* archiver,
                   Visit* visit, bool is_new)
    : session_(opened.session()),
      study_(opened.settings()),
      seal_(std::move(seal)),
      journal_(&journal),
      archiver_(archiver),
      visit_(visit),
      is_restoring_(!is_new),
      had_head_(files.head != nullptr) {
  for (const auto& file : {files.served, files.head}) {
    if (file && is_new) journal_->keep(file);
  }
  if (files.served) adaptations_[""] = files.served->space->adaptation;
  Record record;
  *record.mutable_session_opened() = opened;
  append(std::move(record));
}

void Recorder::resume(std::size_t length, const std::deque<std::shared_ptr<RunLog>>& runs) {
  is_restoring_ = false;
  journal_->resume(length);
  // What a kill left in the page cache may not be on disk yet.
  for (const auto& run : runs) {
    const RunLog::Reports restored{run->status().triggered(), run->markers().size()};
    append({}, [run, restored] { run->note_recorded(restored); });
    append({}, acknowledgement_of(run, *journal_));
  }
  for (const auto& [ordinal, change] : std::exchange(unsettled_, {})) settle(ordinal, change);
  if (archiver_ != nullptr) when_recorded([exporter = archiver_] { exporter->update_dataset(); });
}

void Recorder::append(Record record, std::function<void()> then) {
  if (is_restoring_) return;
  if (record.unix_ns() == 0) record.set_unix_ns(unix_now_ns());
  if (seal_) seal_record(record, *seal_);
  journal_->append(std::move(record), std::move(then));
}

void Recorder::add(Record record, const std::shared_ptr<RunLog>& run) {
  if (record.has_arm_values())
    values_.push_back(record.arm_values().has_real() ? record.arm_values().real() : NAN);
  if (record.has_set_aside() && visit_ != nullptr) {
    const std::uint32_t ordinal = run->started().ordinal();
    settle(ordinal,
           [this, ordinal, reason = record.set_aside().reason(), is_news = !is_restoring_] {
             if (is_news || visit_->kept(session_, ordinal))
               visit_->set_aside(session_, ordinal, reason);
             archiver_->post([visit = visit_] { visit->sources().forget_set_aside_runs(); });
           });
  }
  if (record.has_volume() || record.has_run_start()) {
    append(std::move(record));
    return;
  }
  if (record.has_trigger() || record.has_marker()) {
    const RunLog::Reports more{record.has_trigger(), record.has_marker() ? 1U : 0U};
    append(std::move(record), [run, more] { run->note_recorded(more); });
    return;
  }
  const bool is_output = record.has_update() || record.has_gap() || record.has_run_ended();
  Archiver* const exporter = run && run->has_ended() ? archiver_ : nullptr;
  append(std::move(record),
         [exporter, acknowledge = is_output ? acknowledgement_of(run, *journal_) : nullptr] {
           if (exporter != nullptr) exporter->update_dataset();
           if (acknowledge) acknowledge();
         });
}

void Recorder::add_plan(const PreparedRun& run) {
  run_ = run;
  values_.clear();
  if (run.plan.identity().kind() == v1::Protocol::KIND_UNPLANNED) return;
  for (int i = 0; i < run.plan.sources_size(); ++i) {
    if (!is_restoring_) journal_->keep(run.models[i]);
    adaptations_[run.plan.sources(i).name()] = run.models[i]->space->adaptation;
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

void Recorder::keep_run(const RunLog& run, const std::vector<Range>& ranges) {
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
  std::vector<std::function<void()>> slow_jobs;
  for (int i = 0; shows_own_head(run.status()) && i < run_.plan.sources_size(); ++i) {
    const std::string& name = run_.plan.sources(i).name();
    if (!run_.models[i]->space->is_for_anyone() || !adaptations_[name]) continue;
    slow_jobs.emplace_back(
        [visit = visit_, name, file = run_.models[i], adaptation = adaptations_[name],
         acquisition = run.info().acquisition,
         kept] { visit->sources().adapt(name, *file, adaptation, acquisition, kept); });
  }
  settle(kept.ordinal(), [this, kept, slow_jobs] {
    if (visit_->kept(session_, kept.ordinal())) return;
    visit_->keep(kept);
    for (const auto& job : slow_jobs) archiver_->post(job);
  });
}

void Recorder::keep_head(const std::shared_ptr<const Image>& head) {
  constexpr std::uint32_t kNoRun = 0;
  if (visit_ == nullptr || had_head_ || std::exchange(head_, head) == head) return;
  settle(kNoRun,
         [this, head] { archiver_->post([visit = visit_, head] { visit->set_head(head); }); });
}

void Recorder::settle(std::uint32_t ordinal, std::function<void()> change) {
  if (is_restoring_) {
    unsettled_[ordinal] = std::move(change);
    return;
  }
  change();
  archiver_->post([visit = visit_] { visit->save(); });
}

void Recorder::close() {
  Record record;
  record.mutable_session_closed();
  append(std::move(record));
  journal_->finish();
  if (seal_) archiver_->update_dataset();  // The study may have been unblinded meanwhile.
  if (archiver_ != nullptr) archiver_->finish();
  journal_->remove_open_mark();
}

}  // namespace boldloop
