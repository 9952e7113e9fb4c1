#include "session/replay.hpp"

#include "session/engine.hpp"
#include "store/journal_file.hpp"
#include "store/messages.hpp"
#include "store/study/blinding.hpp"

namespace boldloop {
namespace {

class Replay {
 public:
  explicit Replay(Path folder) : folder_(std::move(folder)) {}

  void add(v1::JournalRecord record) {
    if (record.has_session_opened()) {
      const v1::SessionOpened& opened = record.session_opened();
      engine_ =
          std::make_unique<Engine>(opened, SessionFiles{stored(opened.model_hash(), read_model),
                                                        stored(opened.head(), read_model_file)});
    }
    if (!engine_) throw Error("its journal has no beginning.");
    if (record.has_run_plan() || (record.has_run_start() && run_ == nullptr)) {
      run_ = result_.add_runs();
      run_->set_ordinal(result_.runs_size());
    }
    if (record.has_run_plan())
      engine_->prepare({record.run_plan(), read_models(folder_, record.run_plan())});
    if (record.has_run_start())
      engine_->start_run(from_message(record.run_start()), record.run_start().key().run());
    engine_->apply(record);
    if (record.has_volume()) volume_ = std::move(*record.mutable_volume());
    if (record.has_update() && run_ != nullptr) compare(record);
    if (record.has_run_ended()) run_ = nullptr;
  }

  [[nodiscard]] const v1::ReplaySessionResponse& result() const { return result_; }

 private:
  /// Null for an empty hash.
  std::shared_ptr<const ModelFile> stored(const std::string& hash,
                                          ModelFile (*read)(const Path&)) const {
    return hash.empty() ? nullptr : std::make_shared<ModelFile>(read(model_path(folder_, hash)));
  }

  void compare(v1::JournalRecord& recorded) {
    const auto volume = std::exchange(volume_, {});
    const v1::JournalRecord again =
        engine_->process(recorded.update().volume(), volume ? &*volume : nullptr).output;
    v1::Feedback& sent = *recorded.mutable_update()->mutable_feedback();
    sent.clear_delayed();
    sent.clear_sent_unix_ns();
    sent.clear_received_unix_ns();
    sent.clear_published_unix_ns();
    recorded.clear_unix_ns();
    run_->set_volumes(run_->volumes() + 1);
    if (again.SerializeAsString() != recorded.SerializeAsString())
      run_->set_differing_volumes(run_->differing_volumes() + 1);
    if (const v1::Feedback& ours = again.update().feedback();
        ours.has_value() && sent.has_value()) {
      run_->set_largest_difference(
          std::max(run_->largest_difference(), std::abs(ours.value() - sent.value())));
    }
  }

  Path folder_;
  std::unique_ptr<Engine> engine_;
  std::optional<v1::Volume> volume_;
  v1::ReplaySessionResponse result_;
  v1::ReplaySessionResponse::Run* run_ = nullptr;
};

}  // namespace

v1::ReplaySessionResponse replay_session(const Path& folder) {
  JournalReader reader(folder / kJournalFileName);
  const std::optional<Seal> seal = StudyFolder::around(folder).own_seal();
  Replay replay(folder);
  about(folder.string(), [&] {
    while (auto record = reader.next()) {
      unseal_record(*record, seal.value_or(Seal("")));
      replay.add(std::move(*record));
    }
  });
  return replay.result();
}

}  // namespace boldloop
