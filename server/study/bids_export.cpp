#include "study/bids_export.hpp"

#include <mutex>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "imaging/nifti_writer.hpp"
#include "store/bids.hpp"
#include "store/json_message.hpp"
#include "store/messages.hpp"
#include "store/run_status.hpp"
#include "store/sidecar.hpp"
#include "store/study/plan_message.hpp"
#include "study/participants_table.hpp"
#include "study/run_tables.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

const Path kDerivatives = "derivatives/boldloop";
const Path kOtherRuns = "sourcedata/other-runs";

constexpr const char* kReadme =
    R"(A real-time fMRI neurofeedback study, as recorded by boldloop.

Each BOLD file holds all volumes as the scanner sent them, dummies included; one that never came is
blank. derivatives/boldloop holds each run's motion and quality, and its feedback as computed, as
sent and as shown. sourcedata/other-runs holds the runs that were aborted, set aside or unplanned.
)";

Path with_suffix(const Path& bold, const std::string& suffix) {
  return boost::replace_last_copy(bold.string(), "bold.nii.gz", suffix);
}

bool has_bids_name(const RunRecord& run) {
  const v1::RunIdentity& identity = run.plan.identity();
  return is_bids_label(identity.participant()) && is_bids_label(identity.protocol());
}

/// What the user has edited stays.
void write_once(const Path& path, const std::string& text) {
  if (!fs::exists(path)) write_file_in_folders(path, text);
}

Json provenance_of(const SessionRecord& session, const RunRecord& run) {
  v1::Study settings = session.opened().settings();
  settings.clear_protocols();
  *settings.add_protocols() = protocol_of(session.opened().settings(), run.plan.identity());
  Json record{{"Kind", kind_word(run.plan.identity().kind())},
              {"Session", session.opened().session()},
              {"Run", run.status.ordinal()},
              {"SoftwareVersion", session.opened().software_version()},
              {"Blinded", session.is_blinded()},
              {"Triggered", run.status.triggered()},
              {"Alarms", run.status.alarms()},
              {"Plan", to_json(run.plan)},
              {"Settings", to_json(settings)}};
  record["Plan"].erase("yoked_values");
  if (!session.opened().model_hash().empty()) record["ModelHash"] = session.opened().model_hash();
  if (!run.counts())
    record["SetAside"] =
        run.status.set_aside().empty() ? "It did not end in good order." : run.status.set_aside();
  return record;
}

}  // namespace

Path bold_path(const StudyFolder& folder, const v1::RunIdentity& run) {
  return folder.bids() /
         fmt::format("sub-{0}/ses-{1}/func/sub-{0}_ses-{1}_task-{2}_run-{3}_bold.nii.gz",
                     run.participant(), run.visit(), run.protocol(), run.number());
}

Path BidsExport::earlier_place_of(const RunRecord& run) const {
  if (run.counts() || !has_bids_name(run)) return {};
  Path bold = bold_path(folder_, run.plan.identity());
  if (!fs::exists(own_sidecar(bold))) return {};
  // Its repeat has the same name.
  Json sidecar = Json::parse(read_file(own_sidecar(bold), 16 * kMegabyte));
  Json& record = sidecar["Neurofeedback"];
  const bool is_it =
      record["Session"] == session_.opened().session() && record["Run"] == run.status.ordinal();
  return is_it ? bold : Path();
}

Path BidsExport::place_of(const RunRecord& run) const {
  if (run.counts() && has_bids_name(run)) return bold_path(folder_, run.plan.identity());
  return folder_.bids() / kOtherRuns / fs::canonical(session_.folder()).filename() /
         fmt::format("run-{}_bold.nii.gz", run.status.ordinal());
}

Path BidsExport::table_path(const Path& bold, const char* name) const {
  const Path within = with_suffix(bold, fmt::format("desc-{}_timeseries.tsv", name))
                          .lexically_relative(folder_.bids());
  return folder_.bids() / (*within.begin() == *kOtherRuns.begin() ? within : kDerivatives / within);
}

std::vector<Path> BidsExport::update(bool unfinished) {
  session_.catch_up();
  written_.resize(session_.runs().size());
  const bool is_unblinded = session_.is_blinded() && folder_.open_seal();
  const auto needs_forgotten_updates = [&](const RunRecord& run) {
    return run.updates.size() < run.status.volumes() &&
           written_[run.status.ordinal() - 1].revision != run.revision;
  };
  if (is_unblinded || std::ranges::any_of(session_.runs(), needs_forgotten_updates)) {
    session_ = SessionRecord(session_.folder() / kJournalFileName, folder_.open_seal());
    written_.resize(session_.runs().size());
  }
  for (Written& written : written_) written.revision = is_unblinded ? 0 : written.revision;

  std::vector<Path> paths;
  for (const RunRecord& run : session_.runs()) {
    if (run.status.volumes() == 0 ||
        (run.status.outcome() == v1::RUN_OUTCOME_UNSPECIFIED && !unfinished))
      continue;
    const Path& bold = paths.emplace_back(place_of(run));
    Written& written = written_[run.status.ordinal() - 1];
    if (written.revision == run.revision) continue;
    if (written.bold.empty()) written.bold = earlier_place_of(run);
    if (bold != written.bold) write_volumes(run, bold);
    write_tables(run, bold);
    if (bold != written.bold && !written.bold.empty()) remove(written.bold);
    written = {bold, run.revision};
    describe_dataset();
  }
  // A display may still acknowledge the last runs' values.
  constexpr std::size_t kKeptRuns = 2;
  for (std::size_t run = 0; run + kKeptRuns < written_.size(); ++run) session_.forget_updates(run);
  return paths;
}

void BidsExport::rewrite_tables() {
  for (const RunRecord& run : session_.runs()) {
    if (!run.updates.empty() && fs::exists(place_of(run))) write_tables(run, place_of(run));
  }
  if (fs::exists(folder_.bids())) describe_dataset();
}

void BidsExport::write_volumes(const RunRecord& run, const Path& bold) const {
  const RunInfo info = from_message(run.start);
  make_private_folder(folder_.bids());
  fs::create_directories(bold.parent_path());
  const Encoding encoding = run.encoding.value_or(Encoding());
  NiftiWriter writer(bold, info.grid, encoding, run.updates.size(),
                     {.repetition_time_s = info.acquisition.repetition_time_s});
  const StoredVolume blank{encoding,
                           std::string(info.grid.voxel_count() * encoding.voxel_bytes(), '\0')};
  std::uint32_t next = 0;
  session_.for_each_volume(run, run.updates.size(), [&](const NumberedVolume& volume) {
    if (volume.number < next) return;
    for (; next < volume.number; ++next) writer.add(blank);
    writer.add(volume.stored);
    ++next;
  });
  for (; next < run.updates.size(); ++next) writer.add(blank);
  writer.commit();
}

void BidsExport::write_tables(const RunRecord& run, const Path& bold) const {
  const v1::Study& study = session_.opened().settings();
  const RunInfo info = from_message(run.start);
  Json sidecar = sidecar_of(info.grid, info.acquisition);
  sidecar["TaskName"] = run.plan.identity().protocol();
  sidecar["Neurofeedback"] = provenance_of(session_, run);
  write_file_atomically(own_sidecar(bold), json_text(sidecar));
  if (!blocks_of(study, run).empty())
    write_file_atomically(with_suffix(bold, "events.tsv"), events_table(study, run));
  write_file_in_folders(table_path(bold, "confounds"), confounds_table(run));
  if (has_signals(run.plan.identity().kind()) || !session_.opened().model_hash().empty()) {
    write_file_in_folders(table_path(bold, "feedback"), feedback_table(session_, run));
  }
}

void BidsExport::remove(const Path& bold) const {
  for (const Path& file : {bold, own_sidecar(bold), with_suffix(bold, "events.tsv"),
                           table_path(bold, "confounds"), table_path(bold, "feedback")}) {
    fs::remove(file);
    for (Path folder = file.parent_path();
         folder != folder_.bids() && fs::exists(folder) && fs::is_empty(folder);
         folder = folder.parent_path())
      fs::remove(folder);
  }
}

void BidsExport::describe_dataset() const {
  static std::mutex one_session_at_a_time;
  const std::lock_guard lock(one_session_at_a_time);
  const v1::Study& study = session_.opened().settings();
  Json description = dataset_description(study.name().empty() ? "boldloop sessions" : study.name());
  if (!study.authors().empty()) description["Authors"] = study.authors();
  write_once(folder_.bids() / "dataset_description.json", json_text(description));
  description["DatasetType"] = "derivative";
  write_once(folder_.bids() / kDerivatives / "dataset_description.json", json_text(description));
  write_once(folder_.bids() / "README", kReadme);
  const Json about_class{
      {"class",
       {{"Description", "The class that the block's signal reads, or else its trial_type."}}}};
  for (const RunRecord& run : session_.runs()) {
    const std::string& task = run.plan.identity().protocol();
    if (run.counts() && is_bids_label(task) && !blocks_of(study, run).empty())
      write_once(folder_.bids() / fmt::format("task-{}_events.json", task), json_text(about_class));
  }
  write_participants(folder_);
}

}  // namespace boldloop
