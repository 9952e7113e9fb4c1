#include "base/text.hpp"
#include "doctor/checks.hpp"
#include "session/description.hpp"
#include "store/study/names.hpp"
#include "store/study/plan_message.hpp"
#include "study/model_verdict.hpp"
#include "study/visit.hpp"

namespace boldloop::doctor {
namespace {

std::string summary_of(const ModelFile& file) {
  if (!file.model) return fmt::format("{} voxels", file.space->mask.size());
  const Model& model = *file.model;
  return fmt::format("{} for {}, {:.12}", file.provenance.classifier(),
                     model.classes.empty() ? model.target : listed(model.classes), file.hash);
}

void note_pyneal(Examination& exam, const std::vector<Output>& outputs) {
  for (const Output& output : outputs) {
    if (output.kind == Output::Kind::pyneal) exam.pyneal = output.address.text();
  }
}

Finding examine_source(Examination& exam, const StudyFile& study, const Roster& roster,
                       const v1::Source& source, const std::string& participant) {
  const SourceFiles& given = study.files.at(source.name());
  const SourceFiles files = given.of(participant);
  const bool is_personal = given.file != files.file || given.reference != files.reference;
  if (participant.empty() && (is_personal || given.file.empty()))
    return ok("each participant has their own; check one with --participant");
  const v1::Participant person = roster.get(participant);
  const v1::OwnSource* const own = find_named(person.sources(), source.name());
  std::shared_ptr<const ModelFile> file;
  if (own != nullptr && !own->hash().empty() && !takes_place_of(files, *own)) {
    file = roster.model(own->hash());
  } else if (given.file.empty()) {
    return warning("participant {} has none yet. Make one from a localiser before feedback.",
                   participant);
  } else {
    file = std::make_shared<ModelFile>(read_source(source, files));
  }
  check_source(study.settings, source, *file);
  exam.sources.push_back(source_of(study.settings, source.name(), *file));
  if (const std::string advice = advice_on(study.settings, *file); !advice.empty())
    return warning("{}. {}", summary_of(*file), advice);
  return ok("{}", summary_of(*file));
}

}  // namespace

void check_model(Examination& exam) {
  exam.check("Model", [&] {
    const SessionSettings settings = model_settings(exam.site);
    exam.served = describe(settings);
    const auto& file = settings.model;
    if (!file) return warning("there is none, so runs are only recorded. Give --model or --study.");
    exam.sources.push_back({.kind = DecoderSource{file->model}});
    note_pyneal(exam, exam.site.outputs);
    const auto& trained = file->model->space->acquisitions;
    if (!exam.repetition_time_s && !trained.empty() && trained.back().repetition_time_s > 0)
      exam.repetition_time_s = trained.back().repetition_time_s;
    const bool shows_winner = exam.site.target.empty() && !file->model->classes.empty();
    return ok("{}{}", summary_of(*file),
              shows_winner ? "; without --target, feedback is of whichever class wins" : "");
  });
}

void check_study(Examination& exam, const std::string& participant) {
  const StudyFolder folder(exam.site.data_dir);
  std::optional<StudyFile> study;
  std::optional<Roster> roster;
  std::string label;
  exam.check("Study", [&] {
    StudyFile file = read_study_file(exam.site.study);
    exam.repetition_time_s = file.settings.repetition_time_s();
    note_pyneal(exam, file.outputs);
    Study::check(file, folder);
    roster.emplace(folder);
    if (!participant.empty()) label = Visit::identify(folder, *roster, participant);
    *exam.served.mutable_settings() = file.settings;
    study = std::move(file);
    return ok("{:?}, with the protocols {}", study->settings.name(),
              listed(names_of(study->settings.protocols())));
  });
  if (!study || !roster) return;
  for (const std::string& text : study->warnings) exam.report({Verdict::warning, "Study", text});
  for (const v1::Source& source : study->settings.sources()) {
    exam.check((source.is_region() ? "Region " : "Model ") + source.name(),
               [&] { return examine_source(exam, *study, *roster, source, label); });
  }
}

}  // namespace boldloop::doctor
