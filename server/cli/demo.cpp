#include <csignal>
#include <future>

#include "base/child_process.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop_signal.hpp"
#include "boldloop/client/subscription.hpp"
#include "cli/commands.hpp"
#include "cli/decision_table.hpp"
#include "cli/demo_study.hpp"
#include "cli/playback.hpp"
#include "models/confusion.hpp"
#include "offline/simulated_dataset.hpp"
#include "offline/training.hpp"
#include "store/model_file.hpp"
#include "store/run_status.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  std::string speed = "40";
};

void show(const v1::VolumeUpdate& update, const std::string& truth) {
  constexpr double kBarLength = 20;
  const v1::Feedback& feedback = update.feedback();
  fmt::print("{:6}  {:8}", update.volume(), truth);
  if (feedback.has_value()) {
    fmt::print("{:8}{:.2f} {:#<{}}\n", feedback.signal(), feedback.value(), "",
               std::lround(kBarLength * feedback.value()));
  } else {
    fmt::print("({})\n", status_word(feedback.status()));
  }
  static_cast<void>(std::fflush(stdout));
}

void watch(client::Subscription& subscription, const LabelledRuns& today) {
  Confusion confusion(static_cast<int>(today.classes.size()));
  std::vector<double> latencies_ms;
  fmt::print("Volume  Shown   Decoded Probability\n");
  while (const auto update = subscription.next()) {
    latencies_ms.push_back(static_cast<double>(unix_now_ns() - update->feedback().sent_unix_ns()) /
                           1e6);
    const int truth = today.labels.front().at(update->volume());
    show(*update, truth == kNoLabel ? "-" : today.classes[truth]);
    const auto decoded = std::ranges::find(today.classes, update->measurement().label());
    if (truth == kNoLabel) continue;
    confusion.add(truth, decoded == today.classes.end()
                             ? kNoLabel
                             : static_cast<int>(decoded - today.classes.begin()));
  }
  if (subscription.ended().outcome() != v1::RUN_OUTCOME_COMPLETE)
    throw Error("the demo was interrupted.");
  if (subscription.ended().has_refusal())
    throw Error("{}", subscription.ended().refusal().reason());
  std::ranges::sort(latencies_ms);
  fmt::print(
      "\nBalanced accuracy {:.2f} (chance {:.2f}); median {:.1f} ms from sending to display.\n",
      confusion.balanced_accuracy(), 1 / static_cast<double>(today.classes.size()),
      latencies_ms[latencies_ms.size() / 2]);
}

void run(const Arguments& arguments) {
  const double speed = parse_speed(arguments.speed);
  // Its daemons have no credentials, whatever the site's has.
  for (const char* name : {"BOLDLOOP_CA_FILE", "BOLDLOOP_TOKEN"})
    ::unsetenv(name);    // NOLINT(*-mt-unsafe): no thread yet.
  catch_stop_signals();  // So that the folder is removed.
  const TemporaryFolder folder;
  log::info("1. Simulating one person on two days, who looks at faces, places and tools.");
  const std::vector<Path> files = simulate_dataset(folder / "data", {.sessions = 2, .runs = 2});

  log::info("2. Training on the first day's two runs.");
  const TrainedModel trained =
      train(label_runs({open_run(files[0]), open_run(files[1])}, {}), kAutomatic, {});
  const Path model = folder / "demo.model";
  write_model(model, trained.model, trained.provenance);

  log::info("3. Starting the daemon, and streaming a run of the second day, with the head moved.");
  ChildProcess daemon({own_program(), "serve", "--model", model, "--grpc", "127.0.0.1:0",
                       "--data-dir", folder / "sessions"});
  const client::Endpoint endpoint{.address = address_from(daemon),
                                  .reconnect_timeout = std::chrono::seconds(1)};
  const LabelledRuns today = label_runs({open_run(files[2])}, {});
  client::Subscription subscription(endpoint);
  v1::RunKey key;
  key.set_run("demo");
  auto scanner = std::async(std::launch::async, play_run, today.runs.front(), endpoint, key, speed);
  watch(subscription, today);
  scanner.get();
  daemon.send_signal(SIGTERM);
  daemon.wait();

  log::info("4. Running a study with that model, for the dashboard.");
  show_study(folder.path(), model, speed);
}

}  // namespace

void add_demo(Command program) {
  Command command = program.subcommand(
      "demo",
      "Simulate two sessions, train on one, decode the other live, and end on the dashboard.");
  command.option("--speed", "N", command.runs(run).speed, "Send N volumes in each TR, or 'max'.");
}

}  // namespace boldloop::cli
