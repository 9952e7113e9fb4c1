#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/stop_signal.hpp"
#include "boldloop/client/reporter.hpp"
#include "cli/bridge.hpp"
#include "cli/commands.hpp"
#include "cli/playback.hpp"
#include "cli/shared_options.hpp"
#include "offline/rehearsal.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path run;
  client::Endpoint endpoint;
  std::string speed = "1";
  std::string session_id;
  std::string run_id;
  RunOptions reading;
  bool follow = false;
  bool trigger = false;
  Path to;
  bool force = false;
};

void pull_trigger(const Arguments& arguments) {
  v1::RunKey key;
  key.set_session(arguments.session_id);
  const client::Reporter reporter(arguments.endpoint, key);
  try {
    reporter.trigger();
  } catch (const client::Error& refusal) {  // A scanner would go on too.
    log::warning("the trigger is refused: {}", refusal.what());
  }
}

void stream(const RecordedRun& run, double speed, const Arguments& arguments) {
  v1::RunKey key;
  key.set_session(arguments.session_id);
  key.set_run(arguments.run_id.empty() ? random_suffix() : arguments.run_id);
  const v1::Acknowledgement last = play_run(run, arguments.endpoint, key, speed);
  log::info("Session {}, run {}: {} of {} volumes were usable.", last.key().session(),
            last.key().run(), last.decided_volumes(), last.next_volume());

  about(run.path.string(), [&] {
    if (last.has_refusal()) throw Error("refused: {}", last.refusal().reason());
    if (last.outcome() != v1::RUN_OUTCOME_COMPLETE) throw Error("the run was aborted.");
    if (!last.journal_failure().empty()) {
      throw Error("decoded, but not recorded, so keep this file: {}", last.journal_failure());
    }
    if (last.decided_volumes() == 0) {
      throw Error(
          "no volume got a value; the run is blank, too short, never steady, or without rest for a "
          "baseline.");
    }
  });
}

void run(const Arguments& arguments) {
  const double speed = parse_speed(arguments.speed);
  if (arguments.trigger && arguments.follow)
    throw Error("--trigger goes with a recorded run. With --follow, use `session trigger`.");
  if (arguments.follow) {
    if (!arguments.to.empty() || !arguments.run_id.empty() || arguments.reading.series) {
      throw Error(
          "--follow sends every run to the daemon, so it takes no --to, --run or --series.");
    }
    catch_stop_signals();
    follow_export(arguments.run, arguments.reading.exports, arguments.endpoint,
                  arguments.session_id);
    return;
  }
  const RecordedRun run = open_run(arguments.run, arguments.reading);
  catch_stop_signals();
  if (arguments.trigger) {
    pull_trigger(arguments);
    if (speed != 1) log::info("Cues keep to the clock, so a display follows only at --speed 1.");
  }
  if (arguments.to.empty()) {
    stream(run, speed, arguments);
  } else {
    rehearse(run, arguments.to, speed, arguments.force);
    log::info("Played {} volumes into {}.", run.volume_count, arguments.to.string());
  }
}

}  // namespace

void add_send(Command program) {
  Command command = program.subcommand(
      "send", "The scanner's side: stream a recorded run, or a live export, to the daemon.");
  Arguments& arguments = command.runs(run);
  command.option("RUN", "", arguments.run, "A 4D NIfTI file or a folder of scanner files.")
      .required();
  command.flag("--follow", arguments.follow,
               "RUN is a scanner's export folder: send the runs that appear in it from now on.");
  command.option("--to", "DIR", arguments.to,
                 "Play the run's files into this folder, and not to the daemon.");
  add_server_option(command, arguments.endpoint);
  command.option("--speed", "N", arguments.speed, "Send N volumes in each TR, or 'max'.");
  command.option("--session", "ID", arguments.session_id,
                 "By default, the open session of the same scanner study, or a new one.");
  command.option("--run", "ID", arguments.run_id,
                 "By default a new id. The same id again resumes a run whose sender was killed.");
  command.flag("--trigger", arguments.trigger,
               "Send the scanner's first pulse too, for a study's run.");
  add_run_options(command, arguments.reading);
  add_watch_flags(command, arguments.reading.exports);
  add_force_flag(command, arguments.force);
}

}  // namespace boldloop::cli
