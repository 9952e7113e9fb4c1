#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "boldloop/client/reporter.hpp"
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
  Path cues;
  bool acknowledge = false;
};

void print_now(const std::string& line, std::FILE* file = stdout) {
  fmt::print(file, "{}\n", line);
  if (std::fflush(file) != 0) throw_file_error("the output", "write to it");
}

std::string cue_row(const v1::Cue& cue) {
  const v1::Block& block = cue.block();
  return fmt::format("{:.10g}\t{:.10g}\t{}\t{}", block.onset_s(), block.duration_s(),
                     block.condition().empty() ? "n/a" : block.condition(),
                     table_cell(static_cast<double>(unix_now_ns() - cue.due_unix_ns()) / 1e6));
}

std::string latency_cell(const v1::Feedback& feedback) {
  if (feedback.sent_unix_ns() == 0) return table_cell({});
  return table_cell(static_cast<double>(unix_now_ns() - feedback.sent_unix_ns()) / 1e6);
}

void run(const Arguments& arguments) {
  File cues;
  if (!arguments.cues.empty()) {
    cues = open_file(arguments.cues, "wx");
    print_now("onset\tduration\ttrial_type\tlate_ms", cues.get());
  }
  v1::SubscribeRequest request;
  request.mutable_key()->set_session(arguments.session_id);
  request.mutable_key()->set_run(arguments.run_id);
  client::Subscription subscription(arguments.endpoint, request);
  log::info("Listening to {}.", arguments.endpoint.address);

  const v1::RunStarted started = subscription.started();
  print_now(table_header(started) + (arguments.latency ? "\tlatency_ms" : ""));
  std::optional<client::Reporter> reporter;
  if (arguments.acknowledge) reporter.emplace(arguments.endpoint, started.key());
  while (const auto message = subscription.next_message()) {
    if (message->has_cue() && cues) print_now(cue_row(message->cue()), cues.get());
    if (!message->has_update()) continue;
    const v1::VolumeUpdate& update = message->update();
    print_now(table_row(started, update) +
              (arguments.latency ? '\t' + latency_cell(update.feedback()) : ""));
    if (reporter && update.feedback().has_value())
      reporter->acknowledge(update.volume(), update.feedback().value(), "a number in a terminal");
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
                                       "first volume, with decode's columns unless it is blinded.");
  Arguments& arguments = command.runs(run);
  add_server_option(command, arguments.endpoint);
  command.option("--session", "ID", arguments.session_id, "Only a run of this session.");
  command.option("--run", "ID", arguments.run_id, "This run, even if it has ended.");
  command.flag("--latency", arguments.latency,
               "Add the milliseconds since each volume was sent, by the two machines' clocks.");
  command.option("--cues", "OUT.tsv", arguments.cues,
                 "Write a study's cues to this new file as they come.");
  command.flag("--acknowledge", arguments.acknowledge,
               "Record each value as shown to the participant.");
}

}  // namespace boldloop::cli
