#include "study/roster.hpp"

#include <ranges>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "store/file_header.hpp"
#include "store/journal_file.hpp"
#include "study/session_run.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

v1::Participant read_participant(const Path& path, const std::optional<Seal>& seal) {
  kParticipantHeader.require(path);
  const std::string bytes = read_file(path, 256 * kMegabyte);
  const auto body = kParticipantHeader.unwrap(bytes);
  v1::Participant person;
  if (body && person.ParseFromString(std::string(*body))) {
    if (person.sealed().empty()) return person;
    const auto whole = seal ? seal->open(person.sealed()) : std::nullopt;
    if (whole && person.ParseFromString(*whole)) return person;
  }
  throw Error("{}: it is damaged, or another study's. Restore it from a backup.", path.string());
}

/// Version 0.3.0 named a model's training runs only in the words of its origin.
void link_models_to_runs(v1::Participant& person) {
  for (v1::OwnSource& own : *person.mutable_sources()) {
    for (v1::SourceStatus& known : *own.mutable_known()) {
      if (!known.learned_from().empty() || !known.origin().starts_with("trained on ")) continue;
      for (const v1::KeptRun& run : person.runs()) {
        if ((known.origin() + ';').find(run_title(run.identity()) + ';') != std::string::npos)
          *known.add_learned_from() = session_run(run);
      }
    }
  }
}

}  // namespace

Roster::Roster(StudyFolder folder) : folder_(std::move(folder)) {
  if (!fs::exists(folder_ / "participants")) return;
  const auto seal = folder_.own_seal();
  for (const Path& path : fs::directory_iterator(folder_ / "participants")) {
    if (path.extension() != ".participant") continue;
    v1::Participant person = read_participant(path, seal);
    link_models_to_runs(person);
    people_[person.id()].Swap(&person);
  }
}

std::vector<v1::Participant> Roster::all() const {
  const std::lock_guard lock(mutex_);
  const auto people = std::views::values(people_);
  return {people.begin(), people.end()};
}

std::vector<std::string> Roster::labels() const {
  const std::lock_guard lock(mutex_);
  const auto labels = std::views::keys(people_);
  return {labels.begin(), labels.end()};
}

v1::Participant Roster::get(const std::string& label) const {
  const std::lock_guard lock(mutex_);
  const auto found = people_.find(label);
  return found == people_.end() ? v1::Participant() : found->second;
}

void Roster::change(const std::string& label,
                    const std::function<std::string(v1::Participant&)>& edit) {
  const std::lock_guard lock(mutex_);
  v1::Participant& person = people_[label];
  person.set_id(label);
  const std::string text = edit(person);
  if (text.empty()) return;
  v1::Change& entry = *person.add_changes();
  entry.set_unix_ns(unix_now_ns());
  entry.set_text(text);
}

void Roster::save(const std::string& label) {
  const std::lock_guard lock(saving_);
  v1::Participant person = get(label);
  if (const auto seal = folder_.own_seal()) {
    const std::string sealed = seal->close(person.SerializeAsString());
    person.Clear();
    person.set_sealed(sealed);
  }
  write_file_in_folders(folder_ / "participants" / (label + ".participant"),
                        kParticipantHeader.wrap(person.SerializeAsString()));
}

void Roster::store(const ModelFile& file) const {
  write_file_in_folders(model_path(folder_ / "models", file.hash), file.bytes);
}

std::shared_ptr<const ModelFile> Roster::model(const std::string& hash) const {
  return std::make_shared<ModelFile>(read_model_file(model_path(folder_ / "models", hash)));
}

}  // namespace boldloop
