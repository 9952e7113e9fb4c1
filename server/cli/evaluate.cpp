#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/training_options.hpp"
#include "offline/evaluation.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  TrainingArguments training;
  int permutations = 0;
  bool json = false;
};

Json summarise(const Evaluation& result, const std::vector<std::string>& classes) {
  const double accuracy = result.pooled.balanced_accuracy();
  Json summary{{"balanced_accuracy", accuracy},
               {"chance", 1 / static_cast<double>(classes.size())},
               {"classes", classes},
               {"left_out", result.left_out},
               {"volumes", result.pooled.total()},
               {"undecided_volumes", result.pooled.undecided()}};
  for (const auto& row : result.pooled.counts().rowwise()) {
    summary["confusion"].push_back(std::vector(row.begin(), row.end()));
  }
  for (const FoldResult& fold : result.folds) {
    summary["folds"].push_back({{"held_out", fold.held_out},
                                {"balanced_accuracy", fold.confusion.balanced_accuracy()},
                                {"volumes", fold.confusion.total()},
                                {"settings", to_json(fold.chosen.settings)}});
  }
  if (const auto& shuffled = result.shuffled_accuracies; !shuffled.empty()) {
    const auto count = static_cast<double>(shuffled.size());
    const auto as_good = std::ranges::count_if(shuffled, [&](double x) { return x >= accuracy; });
    summary["permutations"] = {
        {"count", shuffled.size()},
        {"mean_accuracy", std::reduce(shuffled.begin(), shuffled.end()) / count},
        {"p_value", (static_cast<double>(as_good) + 1) / (count + 1)}};
  }
  return summary;
}

void print_text(const Evaluation& result, const std::vector<std::string>& classes) {
  const Json summary = summarise(result, classes);
  fmt::print("Balanced accuracy {:.3f} (chance {:.3f}) over {} volumes, {} without a decision\n",
             result.pooled.balanced_accuracy(), summary["chance"].get<double>(),
             result.pooled.total(), result.pooled.undecided());
  if (summary.contains("permutations")) {
    const Json& shuffles = summary["permutations"];
    fmt::print("{} block shuffles: mean {:.3f}, p = {:.3g}\n", shuffles["count"].get<int>(),
               shuffles["mean_accuracy"].get<double>(), shuffles["p_value"].get<double>());
  }
  fmt::print("\n");
  for (const FoldResult& fold : result.folds) {
    fmt::print("{:.3f}  {}  {}\n", fold.confusion.balanced_accuracy(), fold.held_out,
               as_options(fold.chosen.settings));
  }
  const std::size_t width =
      std::max<std::size_t>(std::ranges::max(classes, {}, &std::string::size).size(), 5) + 2;
  fmt::print("\nTrue class down, decoded class across:\n{:{}}", "", width);
  for (const std::string& name : classes) fmt::print("{:>{}}", name, width);
  fmt::print("{:>{}}\n", "none", width);
  for (int row = 0; row < std::ssize(classes); ++row) {
    fmt::print("{:{}}", classes[row], width);
    for (const int count : result.pooled.counts().row(row)) fmt::print("{:{}}", count, width);
    fmt::print("\n");
  }
}

void run(const Arguments& arguments) {
  const LabelledRuns data = arguments.training.load();
  const Evaluation result = evaluate(data, arguments.training.options, arguments.permutations);
  if (arguments.json) {
    print_json(summarise(result, data.classes));
  } else {
    print_text(result, data.classes);
  }
}

}  // namespace

void add_evaluate(Command program) {
  Command command = program.subcommand(
      "evaluate",
      "Estimate live accuracy: leave out each run (or blocks of the only run), train on the rest, "
      "and decode it as the daemon would.");
  Arguments& arguments = command.runs(run);
  arguments.training.declare(command);
  command
      .option("--permutations", "COUNT", arguments.permutations,
              "Also score this many shuffles of each run's blocks, for a p-value.")
      .range(0, 10000);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
