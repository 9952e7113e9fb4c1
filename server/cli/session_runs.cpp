#include "base/error.hpp"
#include "base/key_press.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "boldloop/client/operator.hpp"
#include "boldloop/client/reporter.hpp"
#include "cli/session_arguments.hpp"
#include "cli/session_summary.hpp"

namespace boldloop::cli {
namespace {

struct Arguments : SessionArguments {
  std::string name;
  std::string reason;
  std::string key;
  std::optional<double> time_s;
  int ordinal = 0;

  [[nodiscard]] client::Reporter reporter() const {
    return client::Reporter(endpoint, request<v1::RunKey>());
  }
};

void start(const Arguments& arguments) {
  auto request = arguments.request<v1::StartRunRequest>();
  request.set_protocol(arguments.name);
  request.set_override_reason(arguments.reason);
  print_run_summary(client::start_run(arguments.endpoint, request));
}

void stop(const Arguments& arguments) {
  print_run_summary(client::stop_run(arguments.endpoint, arguments.request<v1::StopRunRequest>()));
}

void abort_run(const Arguments& arguments) {
  check_reason(arguments.reason);
  auto request = arguments.request<v1::StopRunRequest>();
  request.set_abort_reason(arguments.reason);
  request.set_ordinal(arguments.ordinal);
  print_run_summary(client::stop_run(arguments.endpoint, request));
}

void repeat(const Arguments& arguments) {
  auto request = arguments.request<v1::RepeatRunRequest>();
  request.set_reason(arguments.reason);
  print_run_summary(client::repeat_run(arguments.endpoint, request));
}

void trigger(const Arguments& arguments) {
  if (arguments.key.size() > 1) throw Error("--key takes one character, such as 5 or t.");
  const client::Reporter reporter = arguments.reporter();
  if (!arguments.key.empty()) wait_for_key(arguments.key.front());
  reporter.trigger();
  log::info("The run's clock is going.");
}

void mark(const Arguments& arguments) {
  arguments.reporter().mark(arguments.name, arguments.time_s);
}

Arguments& declare_with_reason(Command command, void (*action)(const Arguments&)) {
  Arguments& arguments = declare_for_session(command, action);
  command.option("--reason", "TEXT", arguments.reason, "Why, for the record.").required();
  return arguments;
}

}  // namespace

void add_run_commands(Command session) {
  Command starting = session.subcommand(
      "start", "Get a protocol ready for the scanner's next run. Do this before the scan.");
  Arguments& started = declare_for_session(starting, start);
  starting.option("PROTOCOL", "", started.name, "One of the study file's.").required();
  starting.option("--override", "REASON", started.reason,
                  "Give feedback from a model that is not above chance. It is recorded.");
  declare_for_session(session.subcommand("stop", "End the run now, and keep it."), stop);
  Command aborting =
      session.subcommand("abort", "Set a run aside, ended or not. It stays on record.");
  aborting
      .option("--run", "N", declare_with_reason(aborting, abort_run).ordinal,
              "Its number in `session status`; by default the latest.")
      .range(1, 1e6);
  declare_with_reason(
      session.subcommand("repeat", "Set the latest run aside, and start its protocol afresh."),
      repeat);

  Command triggering =
      session.subcommand("trigger", "Start the run's clock, as the scanner's first pulse does.");
  triggering.option("--key", "CHARACTER", declare_for_session(triggering, trigger).key,
                    "Wait until the trigger box types this.");

  Command marking = session.subcommand("mark", "Start a block, in a protocol that takes markers.");
  Arguments& marked = declare_for_session(marking, mark);
  marking.option("CONDITION", "", marked.name, "One of the study file's.").required();
  marking.option("--at", "SECONDS", marked.time_s, "Since the trigger; by default now.")
      .range(0, 1e6);
}

}  // namespace boldloop::cli
