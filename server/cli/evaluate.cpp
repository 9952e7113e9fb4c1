#include <algorithm>

#include <fmt/format.h>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/training_options.hpp"
#include "offline/evaluation_report.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  TrainingArguments training;
  int permutations = 0;
  Path html;
  bool force = false;
  bool json = false;
};

double number(const Json& json) { return json.is_number() ? json.get<double>() : NAN; }

void print_confusion(const Json& counts, const std::vector<std::string>& classes) {
  const std::size_t width =
      std::max<std::size_t>(std::ranges::max(classes, {}, &std::string::size).size(), 5) + 2;
  fmt::print("  True class down, decoded class across:\n  {:{}}", "", width);
  for (const std::string& name : classes) fmt::print("{:>{}}", name, width);
  fmt::print("{:>{}}\n", "none", width);
  for (std::size_t row = 0; row < classes.size(); ++row) {
    fmt::print("  {:{}}", classes[row], width);
    for (const Json& count : counts[row]) fmt::print("{:{}}", count.get<int>(), width);
    fmt::print("\n");
  }
}

void print_result(const Json& result, const LabelledRuns& data) {
  const bool regression = !data.targets.empty();
  const char* const score = regression ? "correlation" : "balanced_accuracy";
  fmt::print("{}: {} {:.3f} over {} volumes, {} without a decision\n",
             result["classifier"].get<std::string>(),
             regression ? "correlation" : "balanced accuracy", number(result[score]),
             number(result["volumes"]), number(result["undecided_volumes"]));
  if (regression) {
    fmt::print("  RMS error {:.3g}\n", number(result["rms_error"]));
  } else {
    fmt::print("  95% interval {:.3f} to {:.3f}, p = {:.2g}, AUC {:.3f}, lag {:.1f} volumes\n",
               number(result["interval"][0]), number(result["interval"][1]),
               number(result["p_value"]), number(result["auc"]), number(result["lag_volumes"]));
  }
  if (result.contains("permutations")) {
    const Json& shuffles = result["permutations"];
    fmt::print("  Trained on {} block shuffles: mean {:.3f}, p = {:.2g}\n",
               number(shuffles["count"]), number(shuffles["mean_accuracy"]),
               number(shuffles["p_value"]));
  }
  for (const Json& fold : result["folds"]) {
    fmt::print("  {:.3f}  {}  {}\n", number(fold[score]), fold["held_out"].get<std::string>(),
               fold["options"].get<std::string>());
  }
  if (!regression) print_confusion(result["confusion"], data.classes);
  fmt::print("\n");
}

void print_text(const Json& summary, const LabelledRuns& data) {
  for (const Json& result : summary["classifiers"]) print_result(result, data);
  if (!summary.contains("motion_only")) return;
  const Json& motion = summary["motion_only"];
  fmt::print("Chance is {:.3f}. Head motion alone scores {:.3f} (p = {:.2g}){}.\n",
             number(summary["chance"]), number(motion["balanced_accuracy"]),
             number(motion["p_value"]),
             motion["above_chance"].get<bool>() ? ": a decoder may be reading motion" : "");
}

void run(const Arguments& arguments) {
  if (!arguments.html.empty()) {
    if (arguments.html.extension() != ".html")
      throw Error("{}: the page's name must end in .html.", arguments.html.string());
    check_output(arguments.html, arguments.force);
  }
  const TrainingArguments& training = arguments.training;
  const LabelledRuns data = training.load();
  if (!data.targets.empty() && (arguments.permutations > 0 || !arguments.html.empty())) {
    throw Error("--permutations and --html are for classes, not for svr.");
  }
  const Evaluation result =
      evaluate(data, training.names(), training.options, arguments.permutations);
  const Json summary = summarise(result, data);
  if (arguments.json) {
    print_json(summary);
  } else {
    print_text(summary, data);
  }
  if (!arguments.html.empty())
    write_file_atomically(arguments.html, evaluation_page(result, summary));
}

}  // namespace

void add_evaluate(Command program) {
  Command command = program.subcommand(
      "evaluate",
      "Estimate live accuracy: leave out each run (or blocks of the only run), train on the rest, "
      "and decode it as the daemon would. Several classifiers, as A,B, are compared.");
  Arguments& arguments = command.runs(run);
  arguments.training.declare(command);
  command
      .option("--permutations", "COUNT", arguments.permutations,
              "Also train on this many shuffles of each run's blocks.")
      .range(0, 10000);
  command.option("--html", "OUT.html", arguments.html, "Write a page with plots and weight maps.");
  add_force_flag(command, arguments.force);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
