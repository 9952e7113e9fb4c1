#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "boldloop/client/subscription.hpp"
#include "cli/commands.hpp"
#include "cli/decision_table.hpp"
#include "cli/shared_options.hpp"
#include "offline/motion_table.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  client::Endpoint endpoint;
  std::string session_id;
  std::string run_id;
  bool latency = false;
};

void print_now(const std::string& line) {
  fmt::print("{}\n", line);
  if (std::fflush(stdout) != 0) throw_file_error("standard output", "write to it");
}

std::string latency_cell(const v1::Feedback& feedback) {
  if (feedback.sent_unix_ns() == 0) return table_cell({});
  return table_cell(static_cast<double>(unix_now_ns() - feedback.sent_unix_ns()) / 1e6);
}

void run(const Arguments& arguments) {
  v1::SubscribeRequest request;
  request.mutable_key()->set_session(arguments.session_id);
  request.mutable_key()->set_run(arguments.run_id);
  client::Subscription subscription(arguments.endpoint, request);
  log::info("Listening to {}.", arguments.endpoint.address);

  const v1::RunStarted started = subscription.started();
  const std::vector<std::string> classes(started.classes().begin(), started.classes().end());
  print_now(decision_header(classes) + (arguments.latency ? "\tlatency_ms" : ""));
  while (const auto update = subscription.next()) {
    const std::string latency = arguments.latency ? '\t' + latency_cell(update->feedback()) : "";
    print_now(
        decision_row(started.ordinal(), update->volume(), update->measurement(), classes.size()) +
        latency);
  }

  const v1::RunEnded& ended = subscription.ended();
  about(fmt::format("session {}, run {}", started.key().session(), started.ordinal()), [&] {
    if (ended.has_refusal()) throw Error("refused: {}", ended.refusal().reason());
    if (ended.outcome() != v1::RUN_OUTCOME_COMPLETE) {
      throw Error("aborted after {} volumes. The daemon's log says why.", ended.volumes());
    }
  });
}

}  // namespace

void add_listen(Command program) {
  Command command = program.subcommand("listen",
                                       "Play a display: print the current or next run from its "
                                       "first volume, with decode's columns.");
  Arguments& arguments = command.runs(run);
  add_server_option(command, arguments.endpoint);
  command.option("--session", "ID", arguments.session_id, "Only a run of this session.");
  command.option("--run", "ID", arguments.run_id, "This run, even if it has ended.");
  command.flag("--latency", arguments.latency,
               "Add the milliseconds since each volume was sent, by the two machines' clocks.");
}

}  // namespace boldloop::cli
