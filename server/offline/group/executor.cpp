#include "offline/group/executor.hpp"

#include <algorithm>
#include <sstream>

#include "base/child_process.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "offline/group/person_step.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

/// Slurm's default limit. Beyond it, a task takes several people.
constexpr std::size_t kMostTasks = 1000;

void run_on_slurm(const std::vector<Path>& folders, const ExecutorOptions& options) {
  const Path array = folders.front().parent_path() / ("slurm-" + random_suffix());
  fs::create_directory(array);
  std::string list;
  for (const Path& folder : folders) list += folder.filename().string() + '\n';
  write_file_atomically(array / "people", list);
  // Paths reach the script as arguments, so no shell reads them.
  write_file_atomically(array / "task.sh",
                        "#!/bin/sh\nexec \"$1\" group-task \"$2\" \"$SLURM_ARRAY_TASK_ID\"\n");
  std::vector<std::string> command{
      "sbatch",
      "--wait",
      "--parsable",
      "--job-name=boldloop",
      "--ntasks=1",
      "--chdir",
      array,
      "--output=%a.log",
      fmt::format("--array=0-{}", std::min(folders.size(), kMostTasks) - 1)};
  command.insert(command.end(), options.sbatch.begin(), options.sbatch.end());
  command.insert(command.end(), {array / "task.sh", own_program(), array / "people"});

  log::info("Waiting for Slurm; the tasks' logs are in {}", array.string());
  ChildProcess sbatch(command);
  const auto job = sbatch.read_line();
  const int code = sbatch.wait();
  if (!job) {
    throw Error("{} Or leave out --executor slurm.",
                code == 127 ? "sbatch is not on the PATH. Run this on a login node."
                            : "sbatch refused the job. Pass what it needs with --sbatch.");
  }
  const auto undone = std::ranges::count_if(folders, std::not_fn(is_done));
  if (undone > 0) {
    throw Error(
        "Slurm job {} left {} of {} people undone; see {}. Run this again for only those, perhaps "
        "with more memory or time through --sbatch.",
        *job, undone, folders.size(), array.string());
  }
}

}  // namespace

void run_steps(const std::vector<Path>& folders, const ExecutorOptions& options) {
  if (folders.empty()) return;
  if (options.slurm) {
    run_on_slurm(folders, options);
    return;
  }
  Progress progress("Normalising people", folders.size());
  parallel_for(folders.size(), [&](std::size_t i) {
    run_person_step(folders[i]);
    progress.advance();
  });
}

void run_array_task(const Path& list, std::size_t task) {
  std::istringstream names(read_file(list, 16 * kMegabyte));
  std::size_t place = 0;
  for (std::string name; names >> name; ++place) {
    if (place % kMostTasks == task) run_person_step(list.parent_path().parent_path() / name);
  }
}

}  // namespace boldloop
