#include "doctor/checks.hpp"
#include "session/description.hpp"
#include "session/recovery.hpp"

namespace boldloop::doctor {
namespace {

namespace fs = std::filesystem;

Path nearest_existing(const Path& path) {
  Path found = fs::absolute(path);
  while (!fs::exists(found)) found = found.parent_path();
  return found;
}

/// Of 16-bit voxels, on the largest grid that is known.
std::size_t volume_bytes(const Examination& exam) {
  std::size_t voxels = std::size_t{64} * 64 * 36;
  for (const Source& source : exam.sources)
    voxels = std::max(voxels, source.space()->reference.grid.voxel_count());
  return 2 * exam.voxels.value_or(voxels);
}

Finding examine_use(Examination& exam) {
  const Path& folder = exam.site.data_dir;
  const Path existing = nearest_existing(folder);
  if (!fs::is_directory(existing))
    throw Error("{}: it is no folder. Give another --data-dir.", existing.string());
  const AtomicFile trial(existing / "session");
  if (!fs::exists(folder)) return ok("{} will be made", folder.string());
  try {
    lock_data_folder(folder);
  } catch (const Error&) {
    exam.has_daemon = true;
    return ok("a daemon is running on {}", folder.string());
  }
  int interrupted = 0;
  for (const Path& session : StudyFolder(folder).sessions()) {
    const auto opened = fs::exists(session / kOpenMarkName) ? opening_of(session) : std::nullopt;
    if (!opened) continue;
    ++interrupted;
    if (has_same_settings(*opened, exam.served)) continue;
    return warning(
        "{} was interrupted, and ran with another model, target or study file. Serve those to "
        "recover it, or delete its file `open` to give it up.",
        session.string());
  }
  if (interrupted == 0) return ok("{}", folder.string());
  return warning("interrupted sessions: {}. Start the daemon, and it recovers them.", interrupted);
}

Finding examine_space(const Examination& exam) {
  constexpr double kFewestHours = 0.5;
  constexpr double kAmpleHours = 3;
  const auto free_bytes =
      static_cast<double>(fs::space(nearest_existing(exam.site.data_dir)).available);
  const double copies = exam.site.study.empty() ? 1 : 2;  // The journal, and a study's dataset.
  const double hours =
      free_bytes / (copies * static_cast<double>(volume_bytes(exam)) * 3600 / exam.assumed_tr_s());
  const std::string text =
      fmt::format("{:.1f} GB are free, for {:.1f} hours of scanning", free_bytes / 1e9, hours);
  if (hours < kFewestHours) throw Error("{}. Make room, or give another --data-dir.", text);
  return hours < kAmpleHours ? warning("{}. Make room soon.", text) : ok("{}", text);
}

Finding examine_speed(const Examination& exam) {
  constexpr int kVolumes = 3;
  const AtomicFile trial(nearest_existing(exam.site.data_dir) / "session");
  fs::remove(trial.temporary());
  JournalFile journal(trial.temporary());
  v1::JournalRecord record;
  record.mutable_volume()->set_voxels(std::string(volume_bytes(exam), 'v'));
  const auto start = Clock::now();
  for (int i = 0; i < kVolumes; ++i) {
    journal.append(record);
    journal.sync();
  }
  const double each_s = seconds_since(start) / kVolumes;
  const std::string text = fmt::format("a volume is safe after {:.1f} ms", 1000 * each_s);
  if (each_s < exam.assumed_tr_s()) return ok("{}", text);
  return warning(
      "{}, which is more than a TR. Feedback does not wait for that, but recording may fall "
      "behind. Use a local disk.",
      text);
}

}  // namespace

void check_data_folder(Examination& exam) {
  bool is_usable = false;
  exam.check("Data folder", [&] {
    Finding finding = examine_use(exam);
    is_usable = true;
    return finding;
  });
  if (!is_usable) return;
  exam.check("Disk space", [&] { return examine_space(exam); });
  exam.check("Disk speed", [&] { return examine_speed(exam); });
}

}  // namespace boldloop::doctor
