#include "study/own_sources.hpp"

#include "base/conflict.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "pipeline/acquisition_check.hpp"
#include "store/bids.hpp"
#include "store/study/names.hpp"
#include "store/study/plan_message.hpp"
#include "study/region_model.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

const char* kind_of(const v1::Source& source) { return source.is_region() ? "region" : "model"; }

v1::OwnSource& entry_of(v1::Participant& person, const std::string& name) {
  v1::OwnSource* entry = find_named(*person.mutable_sources(), name);
  if (entry == nullptr) (entry = person.add_sources())->set_name(name);
  return *entry;
}

}  // namespace

v1::SourceStatus status_of(const v1::Source& source, const ModelFile& file) {
  v1::SourceStatus status;
  status.set_name(source.name());
  status.set_is_region(source.is_region());
  status.set_hash(file.hash);
  if (!file.model->classes.empty() && !file.provenance.validation().empty()) {
    status.set_validation_accuracy(file.provenance.validation_accuracy());
    status.set_chance(1 / static_cast<double>(file.model->classes.size()));
  }
  return status;
}

const v1::Source& OwnSources::find(const std::string& name) const {
  const auto& sources = study_->file.settings.sources();
  for (const v1::Source& source : sources) {
    if (name.empty() ? !source.is_region() : folded(source.name()) == folded(name)) return source;
  }
  throw Error("the study file has no {}. Its models and regions are: {}.",
              name.empty() ? "model" : fmt::format("model or region {:?}", name.substr(0, 64)),
              sources.empty() ? "none" : listed(names_of(sources)));
}

std::string OwnSources::study_files_hash(const v1::Source& source) const {
  constexpr std::size_t kLargestFile = 4096 * kMegabyte;
  const SourceFiles files = study_->file.files.at(source.name()).of(participant_);
  // A mask's labels follow its name after a colon.
  const Path path = fs::exists(files.file)
                        ? files.file
                        : Path(files.file.string().substr(0, files.file.string().rfind(':')));
  if (!fs::is_regular_file(path)) return {};
  Hasher hasher;
  hasher.add(files.file.filename().string());
  for (const Path& file : {path, files.reference, files.template_image}) {
    hasher.add(fs::is_regular_file(file) ? read_file(file, kLargestFile) : file.string());
  }
  return hasher.hex();
}

std::shared_ptr<const ModelFile> OwnSources::load(const v1::Source& source) {
  v1::Participant person = study_->roster.get(participant_);
  const v1::OwnSource& own = entry_of(person, source.name());
  const SourceFiles files = study_->file.files.at(source.name()).of(participant_);
  if (const std::string given = study_files_hash(source);
      !given.empty() && given != own.study_files()) {
    const auto file = std::make_shared<ModelFile>(source.is_region() ? make_region(files)
                                                                     : read_model(files.file));
    about(files.file.string(), [&] {
      use(source, *file, fmt::format("from the study file's {:?}", files.file.filename().string()));
    });
    return file;
  }
  if (own.hash().empty()) {
    throw Conflict(
        "participant {} has no {} '{}' yet{}. Give one with {}`session use`.", participant_,
        kind_of(source), source.name(),
        files.file.empty() ? "" : fmt::format(", and {} is not there", files.file.string()),
        source.is_region() ? "" : "`session train` or ");
  }
  auto file = study_->roster.model(own.hash());
  check_source(study_->file.settings, source, *file);
  return file;
}

void OwnSources::check_owner(const ModelFile& file) const {
  const ModelSpace& space = *file.model->space;
  if (space.is_for_anyone()) return;
  const auto refuse = [&](const std::string& owner) {
    throw Conflict("it is participant {}'s, not {}'s. Give {}'s own.", owner, participant_,
                   participant_);
  };
  for (const v1::Participant& other : study_->roster.all()) {
    if (other.id() != participant_ &&
        std::ranges::count(other.sources(), file.hash, &v1::OwnSource::hash) > 0)
      refuse(other.id());
  }
  if (space.group && file.provenance.continued_from().empty()) return;  // Its runs are the group's.
  for (const v1::TrainingRun& run : file.provenance.runs()) {
    const std::string owner = bids_entities(run.file_name())["sub"];
    if (is_bids_label(owner) && !find_participant({participant_}, owner)) refuse(owner);
  }
}

v1::SourceStatus OwnSources::use(const v1::Source& source, const ModelFile& file,
                                 const std::string& origin) {
  require_usable(*file.model);
  check_owner(file);
  check_source(study_->file.settings, source, file);
  const std::string given = study_files_hash(source);
  const std::string text = fmt::format("The {} '{}' is now {:.12}, {}.", kind_of(source),
                                       source.name(), file.hash, origin);
  study_->roster.store(file);
  study_->roster.change(participant_, [&](v1::Participant& person) {
    v1::OwnSource& own = entry_of(person, source.name());
    own.set_hash(file.hash);
    own.set_study_files(given);
    return text;
  });
  study_->roster.save(participant_);
  log::info("participant {}: {}", participant_, text);
  return status_of(source, file);
}

void OwnSources::adapt(const std::string& name, const ModelFile& file,
                       const std::shared_ptr<const Adaptation>& adaptation,
                       const Acquisition& acquisition) {
  ModelSpace space = *file.model->space;
  space.adaptation = adaptation;
  space.add_acquisition(acquisition);
  expect_phase_encoding(space, acquisition);
  const ModelFile adapted = make_model_file(file.model->in(std::move(space)), file.provenance);
  study_->roster.store(adapted);
  study_->roster.change(participant_, [&](v1::Participant& person) -> std::string {
    v1::OwnSource& own = entry_of(person, name);
    if (own.hash() != file.hash) return {};
    own.set_hash(adapted.hash);
    return fmt::format("'{}' is now {:.12}, which is {:.12} with its warp into this head.", name,
                       adapted.hash, file.hash);
  });
}

std::vector<v1::SourceStatus> OwnSources::status() const {
  v1::Participant person = study_->roster.get(participant_);
  std::vector<v1::SourceStatus> all;
  for (const v1::Source& source : study_->file.settings.sources()) {
    v1::SourceStatus& one = all.emplace_back();
    one.set_name(source.name());
    one.set_is_region(source.is_region());
    one.set_hash(entry_of(person, source.name()).hash());
  }
  return all;
}

}  // namespace boldloop
