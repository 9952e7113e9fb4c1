#include "study/report/report.hpp"

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path folder;
  Path output;
  std::vector<std::string> without;
  bool force = false;
};

void run(const Arguments& arguments) {
  check_page_output(arguments.output, arguments.force);
  write_file_atomically(arguments.output,
                        report_page(ReportData::read(arguments.folder, arguments.without)));
  log::info("Wrote {}.", arguments.output.string());
}

}  // namespace

void add_report(Command program) {
  Command command = program.subcommand(
      "report", "Write one page on a session or a whole study, as far as blinding allows.");
  Arguments& arguments = command.runs(run);
  command.option("FOLDER", "", arguments.folder, "A session's folder, or the data folder.")
      .required();
  command.option("-o,--output", "OUT.html", arguments.output, "The page to write.").required();
  command
      .option("--without", "A,B", arguments.without,
              "Participants to leave out, such as those who withdrew. The page names them.")
      .comma_separated();
  add_force_flag(command, arguments.force);
}

}  // namespace boldloop::cli
