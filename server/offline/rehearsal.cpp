#include "offline/rehearsal.hpp"

#include "base/error.hpp"
#include "base/progress.hpp"
#include "base/stop_signal.hpp"
#include "base/text.hpp"
#include "imaging/nifti_writer.hpp"
#include "scanner/file_reader.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

/// For each of the scanner's counts, the files to copy (none for a NIfTI run) and their targets.
using Plan = std::map<std::uint32_t, std::vector<std::pair<Path, Path>>>;

/// Pairs and single volumes need their endings. Nothing else of a name is kept, as it may be the
/// patient's.
std::string ending_of(const Path& file) {
  const std::string ending = folded(file.extension().string());
  if (ending == ".gz") return ".nii.gz";
  return ending == ".nii" || files_of(leading_file(file)).size() > 1 ? ending : ".dcm";
}

Plan make_plan(const RecordedRun& run, const Path& folder) {
  Plan plan;
  for (const auto& [count, files] : run.files) {
    int part = 0;
    for (const Path& file : files) {
      if (leading_file(file) == file) ++part;
      plan[count].emplace_back(
          file, folder / fmt::format("part{:03}_volume_{:05}{}", part, count, ending_of(file)));
    }
  }
  for (std::uint32_t count = 1; run.files.empty() && count <= run.volume_count; ++count) {
    plan[count].emplace_back(Path(), folder / fmt::format("volume_{:05}.nii", count));
  }
  return plan;
}

}  // namespace

void rehearse(const RecordedRun& run, const Path& folder, double speed, bool replace) {
  const Plan plan = make_plan(run, folder);
  for (const auto& [count, files] : plan) {
    for (const auto& [source, target] : files) {
      if (replace || !fs::exists(target)) continue;
      throw Error(
          "{}: it already holds files of this run. Choose a new folder, or replace them with "
          "--force.",
          folder.string());
    }
  }
  Progress progress("Playing volumes", plan.size());
  const Seconds interval(run.info.acquisition.repetition_time_s / speed);
  const auto volumes = run.open();
  const auto start = Clock::now();
  for (const auto& [count, files] : plan) {
    if (!sleep_unless_stopped(start + std::chrono::duration_cast<Clock::duration>(
                                          (count - plan.begin()->first) * interval))) {
      throw Error("{}: the rehearsal was interrupted.", folder.string());
    }
    for (const auto& [source, target] : files) {
      fs::create_directories(target.parent_path());
      if (!source.empty()) {
        write_file_atomically(target, read_file(source, kMaxScannerFileBytes));
      } else if (const auto volume = volumes->next()) {
        write_nifti(target, run.info.grid, {&volume->stored, 1},
                    {.repetition_time_s = run.info.acquisition.repetition_time_s});
      }
    }
    progress.advance();
  }
}

}  // namespace boldloop
