#include "session/engine.hpp"

#include "base/text.hpp"
#include "store/messages.hpp"
#include "store/result_message.hpp"

namespace boldloop {
namespace {

/// A session never fails this, but a journal may be anything.
void require_order(bool holds) {
  if (!holds) throw Error("its records are out of order.");
}

}  // namespace

v1::Alignment to_message(const Ruling& ruling) {
  v1::Alignment message = to_message(ruling.alignment);
  message.set_source(ruling.source ? ruling.source->name : kHeadCheckName);
  return message;
}

Plan served_plan(const v1::SessionOpened& opened, const ModelFile& file) {
  const auto target = find_name(file.model->classes, opened.target_class());
  return plan_for_model(file.model, target ? static_cast<int>(*target) : kNoLabel);
}

Engine::Engine(const v1::SessionOpened& opened, const SessionFiles& files,
               const Overrides& overrides)
    : study_(opened.settings()),
      processor_(overrides, files.head ? files.head->reference() : nullptr) {
  if (files.served) served_ = served_plan(opened, *files.served);
}

void Engine::prepare(const PreparedRun& run) {
  Plan plan = served_ ? *served_ : from_message(study_, run.plan, run.models);
  plan.measures_quality = true;
  is_only_recorded_ = !served_ && run.plan.identity().kind() == v1::Protocol::KIND_UNPLANNED;
  run_numbers_[run.plan.key().run()] = processor_.prepare(std::move(plan));
  stage_ = Stage::planned;
}

void Engine::start_run(const RunInfo& info, const std::string& id) {
  if (stage_ != Stage::planned) {
    PreparedRun unplanned;
    unplanned.plan.mutable_key()->set_run(id);
    prepare(unplanned);
  }
  stage_ = Stage::scanning;
  grid_ = info.grid;
  processor_.start_run(info.acquisition);
}

Step Engine::process(std::uint32_t number, const v1::Volume* volume) {
  require_order(stage_ == Stage::scanning);
  std::optional<Image> image;
  if (volume != nullptr) image = encoding_of(*volume).decode(grid_, volume->voxels());
  Result result = processor_.process(number, std::move(image));
  const Tracking& tracking = result.reading.tracking;
  Step step{.output = to_record(number, result, processor_.plan()),
            .rulings = std::move(result.reading.rulings),
            .new_reference = tracking.is_new_reference ? tracking.settled_on : nullptr};
  if (tracking.latest) step.reference_to_volume = tracking.latest->reference_to_volume;
  return step;
}

bool Engine::apply(const v1::JournalRecord& record) {
  if (record.has_allow_other_head()) return processor_.allow_other_head();
  if (record.has_allow_phase_encoding()) {
    processor_.allow_phase_encoding();
  } else if (record.has_marker()) {
    require_order(stage_ != Stage::between_runs);
    processor_.mark(condition_index(study_, record.marker().condition()),
                    record.marker().onset_s());
  } else if (record.has_set_aside()) {
    const auto run = run_numbers_.find(record.set_aside().key().run());
    if (run != run_numbers_.end()) processor_.forget_run(run->second);
  } else if (record.has_run_ended()) {
    processor_.end_run(record.run_ended().outcome() == v1::RUN_OUTCOME_COMPLETE &&
                       !is_only_recorded_);
    stage_ = Stage::between_runs;
  }
  return true;
}

}  // namespace boldloop
