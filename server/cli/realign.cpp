#include <algorithm>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "offline/motion_table.hpp"
#include "offline/run_motion.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path run;
  /// Here the TR only sets how many volumes must be steady, so any will do.
  RunOptions reading{.fallback_tr_s = 2};
  std::optional<int> reference_volume;
};

void run(const Arguments& arguments) {
  const RunMotion result =
      estimate_motion(open_run(arguments.run, arguments.reading), arguments.reference_volume);
  log::info("The reference is volume {}.", result.reference_volume);
  if (const auto lost =
          std::ranges::count(result.motion, false, &std::optional<HeadMotion>::has_value)) {
    log::warning("{} volumes are missing, blank or unlike the reference; their rows are n/a.",
                 lost);
  }
  fmt::print("{}", motion_table(result.motion));
}

}  // namespace

void add_realign(Command program) {
  Command command =
      program.subcommand("realign", "Print a run's head motion, a row for each volume.");
  Arguments& arguments = command.runs(run);
  command.option("RUN", "", arguments.run, "A 4D NIfTI file or a folder of scanner files.")
      .required();
  add_run_options(command, arguments.reading);
  command
      .option("--reference-volume", "NUMBER", arguments.reference_volume,
              "Counted from 0. By default, the first steady volume.")
      .range(0, RunInfo::kMaxVolumes);
}

}  // namespace boldloop::cli
