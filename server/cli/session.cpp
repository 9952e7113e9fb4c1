#include "base/log.hpp"
#include "boldloop/client/operator.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/session_summary.hpp"
#include "cli/shared_options.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  client::Endpoint endpoint;
  std::string session;
  std::string reason;
  bool json = false;
};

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
  client::close_session(arguments.endpoint, arguments.session);
}

Arguments& declare_for_one(Command command, void (*action)(const Arguments&)) {
  Arguments& arguments = command.runs(action);
  command.option("SESSION", "", arguments.session, "Not needed if only one is open.");
  add_server_option(command, arguments.endpoint);
  return arguments;
}

void declare_override(Command command, void (*action)(const Arguments&)) {
  command
      .option("--reason", "TEXT", declare_for_one(command, action).reason, "Why, for the journal.")
      .required();
}

}  // namespace

void add_session(Command program) {
  Command session = program.subcommand("session", "See and steer a running daemon's sessions.");

  Command list = session.subcommand("status", "List the open sessions and their runs.");
  Arguments& listing = list.runs(status);
  add_server_option(list, listing.endpoint);
  add_json_flag(list, listing.json);

  declare_override(
      session.subcommand("allow-other-head",
                         "Accept the head that a session has refused as someone else's."),
      allow_other_head);
  declare_override(session.subcommand("allow-phase-encoding",
                                      "Accept the phase encoding that a session has refused."),
                   allow_phase_encoding);
  declare_for_one(session.subcommand("close", "End a session, and abort its run."), close);
}

}  // namespace boldloop::cli
