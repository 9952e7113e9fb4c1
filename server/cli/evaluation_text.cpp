#include "cli/evaluation_text.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace boldloop::cli {
namespace {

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

/// `result` has the figures of one way of serving, and `title` says which.
void print_result(const std::string& title, const Json& result, const LabelledRuns& data) {
  const bool regression = !data.targets.empty();
  const char* const score = regression ? "correlation" : "balanced_accuracy";
  fmt::print("{}: {} {:.3f} over {} volumes, {} without a decision\n", title,
             regression ? "correlation" : "balanced accuracy", number(result[score]),
             number(result["volumes"]), number(result["undecided_volumes"]));
  if (regression) {
    fmt::print("  RMS error {:.3g}\n", number(result["rms_error"]));
  } else {
    fmt::print("  95% interval {:.3f} to {:.3f}, p = {:.2g}, AUC {:.3f}, lag {:.1f} volumes\n",
               number(result["interval"][0]), number(result["interval"][1]),
               number(result["p_value"]), number(result["auc"]), number(result["lag_volumes"]));
  }
  if (result.contains("seconds")) {
    fmt::print(
        "  {:.2f} s from the new scan to its first decision{}\n", number(result["seconds"]),
        result.contains("alpha_correlation")
            ? fmt::format("; the alphas correlate at {:.3f}", number(result["alpha_correlation"]))
            : "");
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

}  // namespace

void print_evaluation(const Json& summary, const LabelledRuns& data) {
  for (const Json& result : summary["classifiers"]) {
    const std::string name =
        result["classifier"].get<std::string>() +
        (result.contains("seconds") ? ", " + result["strategy"].get<std::string>() : "");
    print_result(name + ", in a study", result["study"], data);
    print_result(name + ", without a schedule", result, data);
  }
  if (!summary.contains("motion_only")) return;
  const Json& motion = summary["motion_only"];
  fmt::print("Chance is {:.3f}. Head motion alone scores {:.3f} (p = {:.2g}){}.\n",
             number(summary["chance"]), number(motion["balanced_accuracy"]),
             number(motion["p_value"]),
             motion["above_chance"].get<bool>() ? ": a decoder may be reading motion" : "");
}

}  // namespace boldloop::cli
