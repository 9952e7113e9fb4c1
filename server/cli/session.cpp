#include "base/error.hpp"
#include "base/log.hpp"
#include "boldloop/client/operator.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/session_arguments.hpp"
#include "cli/session_summary.hpp"
#include "session/replay.hpp"
#include "study/bids_export.hpp"

namespace boldloop::cli {
namespace {

struct Arguments : SessionArguments {
  std::string reason;
  int visit = 0;
  bool json = false;

  [[nodiscard]] bool names_folder() const {
    return !session.empty() && std::filesystem::exists(Path(session) / kJournalFileName);
  }
};

void open(const Arguments& arguments) {
  v1::OpenSessionRequest request;
  request.set_participant(arguments.session);
  request.set_visit(arguments.visit);
  const v1::SessionStatus session = client::open_session(arguments.endpoint, request);
  arguments.json ? print_json(to_json(session)) : print_session_summary(session);
}

void status(const Arguments& arguments) {
  const v1::ListSessionsResponse list = client::list_sessions(arguments.endpoint);
  if (arguments.json) {
    print_json(to_json(list));
    return;
  }
  if (list.sessions().empty()) log::info("No session is open.");
  for (const v1::SessionStatus& session : list.sessions()) print_session_summary(session);
}

void allow_other_head(const Arguments& arguments) {
  client::allow_other_head(arguments.endpoint, arguments.session, arguments.reason);
}

void allow_phase_encoding(const Arguments& arguments) {
  client::allow_phase_encoding(arguments.endpoint, arguments.session, arguments.reason);
}

void close(const Arguments& arguments) {
  const auto closed = client::close_session(arguments.endpoint, arguments.session);
  if (closed.has_run()) print_run_summary(closed.run());
  log::info("The session is closed.");
}

void replay(const Arguments& arguments) {
  const v1::ReplaySessionResponse result =
      arguments.names_folder()
          ? replay_session(arguments.session)
          : client::replay_session(arguments.endpoint,
                                   arguments.request<v1::ReplaySessionRequest>());
  fmt::print("run\tvolumes\tdiffering_volumes\tlargest_difference\n");
  std::size_t differing = 0;
  for (const auto& run : result.runs()) {
    fmt::print("{}\t{}\t{}\t{:g}\n", run.ordinal(), run.volumes(), run.differing_volumes(),
               run.largest_difference());
    differing += run.differing_volumes();
  }
  if (differing > 0)
    throw Error(
        "{} volumes came out otherwise. A replay is exact only with the build and the type of "
        "processor that made the record.",
        differing);
}

void export_runs(const Arguments& arguments) {
  if (arguments.names_folder()) {
    for (const Path& path : BidsExport(arguments.session).update(/*unfinished=*/true))
      fmt::print("{}\n", path.string());
    return;
  }
  const auto response =
      client::export_session(arguments.endpoint, arguments.request<v1::ExportSessionRequest>());
  for (const std::string& path : response.paths()) fmt::print("{}\n", path);
}

void declare_override(Command command, void (*action)(const Arguments&)) {
  command
      .option("--reason", "TEXT",
              declare_for_session(command, action, /*is_positional=*/true).reason,
              "Why, for the journal.")
      .required();
}

}  // namespace

void add_session(Command program) {
  Command session = program.subcommand("session", "See and steer a running daemon's sessions.");

  Command opening =
      session.subcommand("open", "Open a participant's next visit in the daemon's study.");
  Arguments& opened = opening.runs(open);
  opening.option("PARTICIPANT", "", opened.session, "Their code, such as 01.").required();
  opening.option("--visit", "N", opened.visit, "Go on with this visit of theirs.").range(1, 10000);
  add_server_option(opening, opened.endpoint);
  add_json_flag(opening, opened.json);

  Command list = session.subcommand("status", "List the open sessions and their runs.");
  Arguments& listing = list.runs(status);
  add_server_option(list, listing.endpoint);
  add_json_flag(list, listing.json);

  add_run_commands(session);
  add_source_commands(session);
  declare_override(
      session.subcommand("allow-other-head",
                         "Accept the head that a session has refused as someone else's."),
      allow_other_head);
  declare_override(session.subcommand("allow-phase-encoding",
                                      "Accept the phase encoding that a session has refused."),
                   allow_phase_encoding);
  declare_for_session(
      session.subcommand("export",
                         "List a session's runs once they are in the BIDS dataset. Given a "
                         "session's folder, it writes them again, without a daemon."),
      export_runs, /*is_positional=*/true);
  declare_for_session(session.subcommand("replay",
                                         "Compute a session again from its record, and compare. "
                                         "Given a session's folder, it needs no daemon."),
                      replay, /*is_positional=*/true);
  declare_for_session(
      session.subcommand("close", "End a session. A run that is not over is aborted."), close,
      /*is_positional=*/true);
}

}  // namespace boldloop::cli
