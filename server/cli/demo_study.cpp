#include "cli/demo_study.hpp"

#include <csignal>

#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop_signal.hpp"
#include "boldloop/client/operator.hpp"
#include "boldloop/client/reporter.hpp"
#include "cli/playback.hpp"
#include "offline/simulated_dataset.hpp"
#include "store/study/names.hpp"
#include "store/study/study_file.hpp"

namespace boldloop::cli {
namespace {

constexpr const char* kStudy = R"(name = "Demo: face imagery"
scanner.repetition_time_s = 1
models.main = { file = "demo.model", classes = ["faces", "places"] }
signals.faces = { kind = "probability", class = "faces" }
feedback.smoothing_s = 1
conditions.faces.cue = "Faces"
conditions.places.cue = "Places"
conditions.imagine = { role = "regulate", cue = "Imagine a face" }
protocols.feedback = { first = [{ rest = 14 }], blocks = [{ imagine = 16, rest = 14 }], repeat = 5 }
protocols.localiser = { blocks = [{ rest = 8, faces = 12 }, { rest = 8, places = 12 }], repeat = 4 }
)";

/// Plays each run that waits for its scan. `scans` has one for each of the study's protocols.
void play_waiting_run(const client::Endpoint& endpoint, const v1::Study& study,
                      const std::vector<Path>& scans, double speed) {
  const v1::ListSessionsResponse open = client::list_sessions(endpoint);
  for (const v1::SessionStatus& session : open.sessions()) {
    if (session.runs().empty()) continue;
    const v1::RunStatus& run = *session.runs().rbegin();
    if (run.volumes() > 0 || run.outcome() != v1::RUN_OUTCOME_UNSPECIFIED) continue;
    v1::RunKey key;
    key.set_session(session.session());
    key.set_run(run.run());
    const RecordedRun scan = open_run(
        scans[find_name(names_of(study.protocols()), run.identity().protocol()).value_or(0)]);
    try {
      const log::Silence keeps_the_address_in_view;
      client::Reporter(endpoint, key).trigger();
      play_run(scan, endpoint, key, speed);
    } catch (const client::Error& stopped) {
      log::info("The simulated scanner stops: {}", stopped.what());
    }
  }
}

}  // namespace

std::string address_from(ChildProcess& daemon) {
  const auto line = daemon.read_line();
  if (!line) throw Error("the daemon did not start; its message is above.");
  return line->substr(line->find(' ') + 1);
}

void show_study(const Path& folder, const Path& model, double speed) {
  const Path file = model.parent_path() / "study.toml";
  write_file_atomically(file, kStudy);
  const v1::Study study = read_study_file(file).settings;
  const std::vector<Path> scans =
      simulate_dataset(folder / "scans", {.sessions = 1,
                                          .runs = 1,
                                          .repetition_time_s = study.repetition_time_s(),
                                          .tasks = tasks_of(study)});
  ChildProcess daemon({own_program(), "serve", "--study", file, "--grpc", "127.0.0.1:0",
                       "--data-dir", folder / "study"},
                      folder / "study.log");
  const client::Endpoint endpoint{.address = address_from(daemon),
                                  .reconnect_timeout = std::chrono::seconds(1)};
  const bool is_watched = ::isatty(STDIN_FILENO) == 1 && ::isatty(STDOUT_FILENO) == 1;
  fmt::print(
      "\nThe dashboard is at http://{0}/\nThe participant's display is at http://{0}/display\n{1}",
      address_from(daemon),
      is_watched ? "A feedback run is under way, and the simulated scanner plays each run that you "
                   "start. Ctrl-C ends the demo.\n"
                 : "");
  static_cast<void>(std::fflush(stdout));

  v1::OpenSessionRequest visit;
  visit.set_participant("01");
  client::open_session(endpoint, visit);
  v1::StartRunRequest first;
  first.set_protocol("feedback");
  client::start_run(endpoint, first);

  do {
    play_waiting_run(endpoint, study, scans, is_watched ? 1 : speed);
  } while (is_watched && sleep_unless_stopped(seconds_after(Clock::now(), 1)));
  daemon.send_signal(SIGTERM);
  daemon.wait();
}

}  // namespace boldloop::cli
