#include "study/own_sources.hpp"

#include <array>

#include <fmt/format.h>

#include "base/conflict.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "signal/acquisition_check.hpp"
#include "store/bids.hpp"
#include "store/study/names.hpp"
#include "store/study/plan_message.hpp"
#include "study/model_verdict.hpp"
#include "study/region_file.hpp"
#include "study/session_run.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

const char* kind_of(const v1::Source& source) { return source.is_region() ? "region" : "model"; }

v1::OwnSource& entry_of(v1::Participant& person, const std::string& name) {
  v1::OwnSource* entry = find_named(*person.mutable_sources(), name);
  if (entry == nullptr) (entry = person.add_sources())->set_name(name);
  return *entry;
}

v1::SourceStatus& present_of(v1::OwnSource& own) {
  const auto found = std::ranges::find(*own.mutable_known(), own.hash(), &v1::SourceStatus::hash);
  return found == own.known().end() ? *own.add_known() : *found;
}

std::string withdrawal_of(const v1::Participant& person, const v1::SourceStatus& status) {
  if (has_runs(person.runs(), status.learned_from())) return {};
  return fmt::format(
      "It was made from a run that is set aside, so it gives no values. {} it again.",
      status.is_region() ? "Map" : "Train");
}

/// Empty if the study file names none, or the model or mask is not there.
std::string hash_of(const SourceFiles& files) {
  constexpr std::size_t kLargestFile = 4096 * kMegabyte;
  const Path path = existing_file(files.file);
  if (!fs::is_regular_file(path)) return {};
  Hasher hasher;
  hasher.add(files.file.filename().string());
  for (const Path& file : {path, files.reference, files.template_image}) {
    hasher.add(fs::is_regular_file(file) ? read_file(file, kLargestFile) : file.string());
  }
  return hasher.hex();
}

std::string origin_of(const SourceFiles& files) {
  return fmt::format("from the study file's {:?}", files.file.filename().string());
}

}  // namespace

Path existing_file(const Path& typed) {
  if (fs::exists(typed)) return typed;
  const Path file = typed.string().substr(0, typed.string().rfind(':'));
  return fs::exists(file) ? file : Path();
}

bool takes_place_of(const SourceFiles& files, const v1::OwnSource& own) {
  const std::string given = hash_of(files);
  return !given.empty() && given != own.study_files();
}

ModelFile read_source(const v1::Source& source, const SourceFiles& files) {
  return source.is_region() ? make_region(files) : read_usable_model(files.file);
}

v1::SourceStatus with_origin(const std::string& origin) {
  v1::SourceStatus status;
  status.set_origin(origin);
  return status;
}

OwnSources::OwnSources(Study& study, std::string participant)
    : study_(&study), participant_(std::move(participant)) {
  for (const v1::Source& source : study.file.settings.sources()) {
    if (!existing_file(files_of(source).file).empty()) offered_.insert(source.name());
  }
}

SourceFiles OwnSources::files_of(const v1::Source& source) const {
  return study_->file.files.at(source.name()).of(participant_);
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

std::shared_ptr<const ModelFile> OwnSources::load(const v1::Source& source) {
  forget_set_aside_runs();
  v1::Participant person = study_->roster.get(participant_);
  const v1::OwnSource& own = entry_of(person, source.name());
  const SourceFiles files = files_of(source);
  if (takes_place_of(files, own)) {
    const auto file = std::make_shared<ModelFile>(read_source(source, files));
    about(files.file.string(), [&] { use(source, *file, with_origin(origin_of(files))); });
    return file;
  }
  if (own.hash().empty()) {
    throw Conflict(
        "participant {} has no {} '{}' yet{}. Give one with {}`session use`.", participant_,
        kind_of(source), source.name(),
        files.file.empty() ? "" : fmt::format(", and {} is not there", files.file.string()),
        source.is_region() ? "" : "`session train` or ");
  }
  if (const std::string cause = withdrawal_of(person, status(source)); !cause.empty())
    throw Conflict("participant {}'s {} '{}' cannot be used. {}", participant_, kind_of(source),
                   source.name(), cause);
  auto file = study_->roster.model(own.hash());
  check_source(study_->file.settings, source, *file);
  // The study's blocks may have changed, and 0.3.0 gave no advice.
  if (const std::string advice = advice_on(study_->file.settings, *file);
      advice != status(source).advice()) {
    revise(source, [&](v1::SourceStatus& known) {
      known.set_advice(advice);
      return "";
    });
  }
  return file;
}

void OwnSources::check_owner(const ModelFile& file) const {
  const ModelSpace& space = *file.space;
  if (space.is_for_anyone()) return;
  const auto refuse = [&](const std::string& owner) {
    throw Conflict("it is participant {}'s, not {}'s. Give {}'s own.", owner, participant_,
                   participant_);
  };
  for (const v1::Participant& other : study_->roster.all()) {
    // One mask may serve a person under two codes. On another head, its scan is refused.
    if (other.id() != participant_ && !file.is_region() &&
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
                                 v1::SourceStatus facts) {
  require_usable(*file.space);
  check_owner(file);
  check_source(study_->file.settings, source, file);
  const std::string given = hash_of(files_of(source));
  const std::string text = fmt::format("The {} '{}' is now {:.12}, {}.", kind_of(source),
                                       source.name(), file.hash, facts.origin());
  facts.set_name(source.name());
  facts.set_is_region(source.is_region());
  facts.set_hash(file.hash);
  judge(file, facts);
  facts.set_advice(advice_on(study_->file.settings, file));
  study_->roster.store(file);
  study_->roster.change(participant_, [&](v1::Participant& person) {
    v1::OwnSource& own = entry_of(person, source.name());
    own.set_hash(file.hash);
    own.set_study_files(given);
    // What is known of it from before, such as a failed test, stays.
    v1::SourceStatus& known = present_of(own);
    if (known.hash().empty() || !facts.learned_from().empty()) known = facts;
    return text;
  });
  study_->roster.save(participant_);
  log::info("participant {}: the {} '{}' is now {:.12}", participant_, kind_of(source),
            source.name(), file.hash);
  ++changes_;
  return status(source);
}

v1::SourceStatus OwnSources::use_again(const v1::Source& source, const std::string& hash) {
  v1::Participant person = study_->roster.get(participant_);
  if (std::ranges::count(entry_of(person, source.name()).known(), hash, &v1::SourceStatus::hash) ==
      0) {
    throw Conflict(
        "participant {} has had no {} '{}' with that hash. Choose one that they have had.",
        participant_, kind_of(source), source.name());
  }
  return use(source, *study_->roster.model(hash), with_origin("as once before"));
}

void OwnSources::require_above_chance(const v1::Source& source, const std::string& reason) {
  const v1::SourceStatus model = status(source);
  if (model.is_above_chance() || !model.override_reason().empty()) return;
  if (reason.empty()) {
    throw Conflict(
        "the model '{}' is not known to be above chance ({}). Train it on more runs, or go on "
        "regardless with --override REASON.",
        source.name(),
        model.has_validation_accuracy() ? fmt::format("it scores {:.2f}, and chance is {:.2f}",
                                                      model.validation_accuracy(), model.chance())
                                        : "it has no score");
  }
  check_reason(reason);
  const std::string text =
      fmt::format("The model '{}' ({:.12}) is not above chance, and is used regardless",
                  source.name(), model.hash());
  revise(source, [&](v1::SourceStatus& known) {
    known.set_override_reason(reason);
    return fmt::format("{}: {:?}", text, reason);
  });
  log::warning("participant {}: {}.", participant_, text);
}

void OwnSources::revise(const v1::Source& source,
                        const std::function<std::string(v1::SourceStatus&)>& edit) {
  study_->roster.change(participant_, [&](v1::Participant& person) {
    return edit(present_of(entry_of(person, source.name())));
  });
  study_->roster.save(participant_);
}

void OwnSources::rescore(const v1::Source& source, const ModelFile& file, double accuracy,
                         double p_value, const std::vector<v1::KeptRun>& runs) {
  revise(source, [&](v1::SourceStatus& known) -> std::string {
    if (known.hash() != file.hash) return {};
    known.set_validation_accuracy(accuracy);
    known.set_p_value(p_value);
    known.clear_scored_on();
    known.clear_motion_accuracy();
    known.clear_motion_p_value();
    std::vector<std::string> titles;
    for (const v1::KeptRun& run : runs) {
      *known.add_scored_on() = session_run(run);
      titles.push_back(run_title(run.identity()));
    }
    judge(file, known);
    return fmt::format("The model '{}' ({:.12}) scores {:.2f} on {}.", source.name(), file.hash,
                       accuracy, fmt::join(titles, "; "));
  });
  ++changes_;
}

void OwnSources::forget_set_aside_runs() {
  const v1::Participant before = study_->roster.get(participant_);
  for (const v1::OwnSource& own : before.sources()) {
    for (int i = 0; i < own.known_size(); ++i) {
      v1::SourceStatus known = own.known(i);
      const bool has_lost_warp =
          known.has_warped_in() && !has_runs(before.runs(), std::array{known.warped_in()});
      const bool has_lost_score = !has_runs(before.runs(), known.scored_on());
      if (!has_lost_warp && !has_lost_score) continue;
      if (has_lost_warp) {
        known.set_hash(known.unwarped_hash());
        known.clear_unwarped_hash();
        known.clear_warped_in();
      }
      if (has_lost_score) {
        known.clear_validation_accuracy();
        known.clear_p_value();
        known.clear_scored_on();
        judge(*study_->roster.model(known.hash()), known);
      }
      study_->roster.change(participant_, [&](v1::Participant& person) {
        v1::OwnSource& now = entry_of(person, own.name());
        if (now.hash() == own.known(i).hash()) now.set_hash(known.hash());
        *now.mutable_known(i) = known;
        return fmt::format("'{}' loses the {} from a run that is set aside, and is {:.12}.",
                           own.name(), has_lost_warp ? "warp" : "score", known.hash());
      });
      ++changes_;
    }
  }
}

void OwnSources::adapt(const std::string& name, const ModelFile& file,
                       const std::shared_ptr<const Adaptation>& adaptation,
                       const Acquisition& acquisition, const v1::KeptRun& run) {
  ModelSpace space = *file.space;
  space.adaptation = adaptation;
  space.add_acquisition(acquisition);
  expect_phase_encoding(space, acquisition);
  const ModelFile adapted = file.in(std::move(space));
  study_->roster.store(adapted);
  study_->roster.change(participant_, [&](v1::Participant& person) -> std::string {
    v1::OwnSource& own = entry_of(person, name);
    if (own.hash() != file.hash || !has_runs(person.runs(), std::array{run})) return {};
    v1::SourceStatus& known = present_of(own);
    known.set_hash(adapted.hash);
    known.set_unwarped_hash(file.hash);
    *known.mutable_warped_in() = session_run(run);
    own.set_hash(adapted.hash);
    return fmt::format("'{}' is now {:.12}, which is {:.12} with its warp into this head.", name,
                       adapted.hash, file.hash);
  });
}

v1::SourceStatus OwnSources::status(const v1::Source& source) const {
  v1::Participant person = study_->roster.get(participant_);
  v1::SourceStatus present = present_of(entry_of(person, source.name()));
  present.set_name(source.name());
  present.set_is_region(source.is_region());
  if (present.hash().empty() && offered_.contains(source.name()))
    present.set_origin(origin_of(files_of(source)));
  if (const std::string cause = withdrawal_of(person, present); !cause.empty())
    present.set_advice(cause);
  return present;
}

void OwnSources::describe(v1::SessionStatus& session) const {
  for (const v1::Source& source : study_->file.settings.sources())
    *session.add_sources() = status(source);
  const v1::Participant person = study_->roster.get(participant_);
  for (const v1::OwnSource& own : person.sources())
    session.mutable_choices()->MergeFrom(own.known());
}

}  // namespace boldloop
