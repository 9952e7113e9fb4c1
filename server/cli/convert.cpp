#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "imaging/nifti_writer.hpp"
#include "scanner/recorded_export.hpp"
#include "store/sidecar.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path folder;
  Path output;
  RunOptions reading;
  bool force = false;
};

/// A missing volume becomes a blank one, so that the others keep their times.
std::vector<StoredVolume> with_gaps_filled(RecordedExport& run) {
  const StoredVolume blank = StoredVolume::as_int16(Image(run.info.grid));
  std::vector<StoredVolume> volumes;
  for (NumberedVolume& volume : run.volumes) {
    if (volumes.size() < volume.number) {
      log::warning("volumes {} to {} are missing, and are written as zeros.", volumes.size(),
                   volume.number - 1);
      const Encoding& encoding = volume.stored.encoding;
      volumes.resize(volume.number,
                     encoding.intercept == 0
                         ? StoredVolume{encoding, std::string(volume.stored.bytes.size(), '\0')}
                         : blank);
    }
    volumes.push_back(std::move(volume.stored));
  }
  return volumes;
}

void run(const Arguments& arguments) {
  check_nifti_output(arguments.output, arguments.force);
  RecordedExport run =
      read_export(arguments.folder, arguments.reading.exports, arguments.reading.series);
  const double tr_s = run.info.acquisition.repetition_time_s;
  if (tr_s == 0) log::warning("the files give no TR, so the output has none. Give it with --tr.");
  const std::vector<StoredVolume> volumes = with_gaps_filled(run);
  write_nifti(arguments.output, run.info.grid, volumes, {.repetition_time_s = tr_s});
  write_sidecar(arguments.output, run.info.grid, run.info.acquisition);
  log::info("Wrote {}: {} volumes of {} at a TR of {:g} s.", run.name, volumes.size(),
            run.info.grid.shape(), tr_s);
}

}  // namespace

void add_convert(Command program) {
  Command command = program.subcommand(
      "convert",
      "Write a scanner's export as NIfTI with a JSON sidecar, exactly as the daemon reads it.");
  Arguments& arguments = command.runs(run);
  command
      .option("FOLDER", "", arguments.folder,
              "A folder of scanner files, or one file with a whole run.")
      .required();
  command.option("-o,--output", "OUT.nii.gz", arguments.output, "The file to write.").required();
  add_run_options(command, arguments.reading);
  add_force_flag(command, arguments.force);
}

}  // namespace boldloop::cli
