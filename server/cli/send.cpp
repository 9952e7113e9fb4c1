#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/stop_signal.hpp"
#include "cli/commands.hpp"
#include "cli/playback.hpp"
#include "cli/shared_options.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path run;
  client::Endpoint endpoint;
  std::string speed = "1";
  std::string session_id;
  std::string run_id;
  RunTiming timing;
};

void run(const Arguments& arguments) {
  const double speed = parse_speed(arguments.speed);
  const RecordedRun run = open_run(arguments.run, arguments.timing);
  v1::RunKey key;
  key.set_session(arguments.session_id);
  key.set_run(arguments.run_id.empty() ? random_suffix() : arguments.run_id);
  catch_stop_signals();
  const v1::Acknowledgement last = play_run(run, arguments.endpoint, key, speed);
  log::info("Session {}, run {}: {} of {} volumes had a value.", last.key().session(),
            last.key().run(), last.decided_volumes(), last.next_volume());

  about(run.path.string(), [&] {
    if (last.has_refusal()) throw Error("refused: {}", last.refusal().reason());
    if (last.outcome() != v1::RUN_OUTCOME_COMPLETE) throw Error("the run was aborted.");
    if (!last.journal_failure().empty()) {
      throw Error("decoded, but not recorded, so keep this file: {}", last.journal_failure());
    }
    if (last.decided_volumes() == 0) {
      throw Error("no volume got a value; the run is blank, too short or never steady.");
    }
  });
}

}  // namespace

void add_send(Command program) {
  Command command =
      program.subcommand("send", "Play the scanner: stream a recorded run to the daemon.");
  Arguments& arguments = command.runs(run);
  command.option("RUN", "", arguments.run, "A 4D NIfTI file.").required();
  add_server_option(command, arguments.endpoint);
  command.option("--speed", "N", arguments.speed, "Send N volumes in each TR, or 'max'.");
  command.option(
      "--session", "ID", arguments.session_id,
      "By default, the open session of the same BIDS subject and session, or a new one.");
  command.option("--run", "ID", arguments.run_id,
                 "By default a new id. The same id again resumes a run whose sender was killed.");
  add_timing_option(command, arguments.timing);
}

}  // namespace boldloop::cli
