#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/evaluation_text.hpp"
#include "cli/group_options.hpp"
#include "offline/evaluation_report.hpp"
#include "offline/group/group_evaluation.hpp"
#include "offline/group/group_report.hpp"
#include "store/bids_dataset.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  TrainingArguments training;
  GroupArguments group;
  std::string leave_out;
  std::vector<std::string> strategies;
  int permutations = 0;
  Path html;
  bool json = false;
};

void report(const Arguments& arguments, const Evaluation& result, const Cohort& cohort) {
  Json summary = summarise(result, cohort.data);
  if (result.left_out == "subject") summary["excluded"] = exclusions_of(cohort);
  if (arguments.json) {
    print_json(summary);
  } else {
    print_evaluation(summary, cohort.data);
    print_exclusions(cohort);
  }
  if (!arguments.html.empty())
    write_file_atomically(arguments.html, evaluation_page(result, summary));
}

EvaluationOptions options_of(const Arguments& arguments, const TrainingArguments& training) {
  EvaluationOptions options{.classifiers = training.names(),
                            .template_file = arguments.group.database.space.file,
                            .by_session = arguments.leave_out == "session",
                            .permutations = arguments.permutations};
  const bool all = find_name(arguments.strategies, "all").has_value();
  if (!arguments.strategies.empty()) options.strategies.clear();
  for (std::size_t i = 0; i < kStrategyNames.size(); ++i) {
    if (all || find_name(arguments.strategies, kStrategyNames[i]))
      options.strategies.push_back(static_cast<Strategy>(i));
  }
  const auto uses = [&](Strategy strategy) {
    return std::ranges::count(options.strategies, strategy) > 0;
  };
  if (uses(Strategy::move_alphas)) {
    if (training.classifiers.empty() && training.target.empty()) options.classifiers = {"svm"};
    if (options.classifiers != std::vector<std::string>{"svm"})
      throw Error("move-alphas needs --classifier svm.");
  }
  if (options.strategies != EvaluationOptions().strategies &&
      (options.permutations > 0 || training.options.base)) {
    throw Error("--permutations and --from go only with the strategy move-model.");
  }
  if (options.permutations > 0 && training.options.base)
    throw Error("--permutations cannot shuffle what --from has learned.");
  if (!options.template_file.empty() && !uses(Strategy::in_template))
    throw Error("--template needs --strategy template, or several people.");
  return options;
}

void evaluate_person(const Arguments& arguments, const TrainingArguments& training, Cohort cohort) {
  if (arguments.group.is_used())
    throw Error(
        "--mirror-by, --transforms, --normalise, --executor and --report need --leave-out "
        "subject.");
  if (!cohort.data.targets.empty() && (arguments.permutations > 0 || !arguments.html.empty())) {
    throw Error("--permutations and --html are for classes, not for svr.");
  }
  const EvaluationOptions options = options_of(arguments, training);
  keep_in_memory(cohort.data.runs);
  report(arguments, evaluate(cohort.data, training.options, options), cohort);
}

void evaluate_people(const Arguments& arguments, const TrainingArguments& training, Cohort cohort) {
  if (!arguments.leave_out.empty() && arguments.leave_out != "subject") {
    throw Error("--leave-out {} is for one person. Choose one with --select participant_id=ID.",
                arguments.leave_out);
  }
  if (arguments.permutations > 0 || !arguments.strategies.empty() || training.options.base) {
    throw Error("--permutations, --strategy and --from are for one person's runs.");
  }
  const Database database = arguments.group.prepare(std::move(cohort), training);
  report(arguments, evaluate_group(database, training.names(), training.options.fixed),
         database.cohort);
}

void run(const Arguments& arguments) {
  const TrainingArguments training = arguments.training.resolved();
  if (!arguments.html.empty()) check_page_output(arguments.html, training.force);
  const CohortOptions& choice = arguments.group.cohort;
  const bool chooses = !choice.select.empty() || !choice.tasks.empty() || !choice.sessions.empty();
  if (arguments.leave_out != "subject" && !chooses && !is_bids_dataset(training.inputs.front())) {
    evaluate_person(arguments, training, {.data = training.load()});
    return;
  }
  Cohort cohort = arguments.group.read(training);
  const bool alone =
      cohort.people.size() == 1 && cohort.people.front().runs.size() == cohort.data.runs.size();
  if (alone && arguments.leave_out != "subject") {
    evaluate_person(arguments, training, std::move(cohort));
  } else {
    evaluate_people(arguments, training, std::move(cohort));
  }
}

}  // namespace

void add_evaluate(Command program) {
  Command command = program.subcommand(
      "evaluate",
      "Estimate live accuracy: leave out each run, session or person, train on the rest, and "
      "decode it as the daemon would, in a study and without a schedule. Several classifiers, as "
      "A,B, are compared.");
  Arguments& arguments = command.runs(run);
  command.option("RUN", "", arguments.training.inputs, "One person's runs, or BIDS datasets.")
      .required();
  command
      .option("--leave-out", "UNIT", arguments.leave_out,
              "run, session or subject. By default subject for several people, else run, or blocks "
              "of the only run.")
      .one_of({"run", "session", "subject"});
  std::vector<std::string> strategies(kStrategyNames.begin(), kStrategyNames.end());
  strategies.emplace_back("all");
  command
      .option("--strategy", "A,B", arguments.strategies,
              "How model and new scan are brought together: move-data, move-model (the default), "
              "move-alphas, template, or all.")
      .comma_separated()
      .one_of(strategies);
  command
      .option("--permutations", "COUNT", arguments.permutations,
              "Also train on this many shuffles of each run's blocks.")
      .range(0, 10000);
  command.option("--html", "OUT.html", arguments.html, "Write a page with plots and weight maps.");
  arguments.training.declare_shared(command);
  arguments.training.declare_individual(command);
  arguments.group.declare(command);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
