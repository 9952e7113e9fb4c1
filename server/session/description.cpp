#include "session/description.hpp"

#include "base/hash.hpp"
#include "base/version.hpp"
#include "session/engine.hpp"
#include "store/study/same_settings.hpp"

namespace boldloop {

v1::SessionOpened describe(std::string id, const SessionSettings& settings, const Visit* visit,
                           const std::string& study, bool blinded) {
  v1::SessionOpened opened;
  opened.set_session(std::move(id));
  opened.set_study(study);
  opened.set_software_version(software_version());
  opened.set_blinded(blinded);
  if (settings.model) opened.set_model_hash(settings.model->hash);
  if (settings.target != kNoLabel)
    opened.set_target_class(settings.model->model->classes[settings.target]);
  if (settings.study) *opened.mutable_settings() = settings.study->file.settings;
  if (visit != nullptr) {
    opened.set_participant(visit->participant());
    opened.set_visit(visit->number());
    if (const auto head = visit->head_before(opened.session())) opened.set_head(head->hash);
  }
  return opened;
}

v1::SessionOpened describe(const SessionSettings& settings) {
  return describe("", settings, nullptr, "", false);
}

std::string settings_hash(const v1::SessionOpened& opened) {
  return hash_hex(fmt::format("{}\n{}\n{}", opened.model_hash(), opened.target_class(),
                              opened.settings().SerializeAsString()));
}

bool has_same_settings(const v1::SessionOpened& opened, const v1::SessionOpened& served) {
  return opened.model_hash() == served.model_hash() &&
         opened.target_class() == served.target_class() &&
         is_same_study_file(opened.settings(), served.settings());
}

v1::RunStarted announce(const v1::SessionOpened& opened, const PreparedRun& run) {
  const v1::Study& study = opened.settings();
  v1::RunStarted started;
  started.set_blinded(opened.blinded());
  for (std::size_t i = run.models.size(); i-- > 0 && !opened.blinded();) {
    if (!run.models[i]->model) continue;
    started.mutable_classes()->Assign(run.models[i]->model->classes.begin(),
                                      run.models[i]->model->classes.end());
  }
  if (!opened.model_hash().empty()) {
    started.add_signals(served_plan(opened, *run.models.front()).signals.front().name);
    return started;
  }
  *started.mutable_protocol() = protocol_of(study, run.plan.identity());
  *started.mutable_conditions() = study.conditions();

  started.set_lead_s(study.dummy_triggers() * study.repetition_time_s());
  started.set_dummy_volumes(study.dummy_volumes());
  started.set_sends_cues(study.sends_cues() && !started.protocol().blocks().empty());
  started.set_delay_s(study.feedback().delay_s());
  started.set_intermittent(study.feedback().intermittent());
  if (opened.blinded() || !has_signals(run.plan.identity().kind())) return started;
  for (const v1::Signal& signal : study.signals()) started.add_signals(signal.name());
  return started;
}

}  // namespace boldloop
