#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/group_options.hpp"
#include "cli/json_output.hpp"
#include "cli/model_summary.hpp"
#include "offline/group/group_report.hpp"
#include "offline/group/group_trainer.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  TrainingArguments training;
  GroupArguments group;
  Path output;
  bool json = false;
};

void run(const Arguments& arguments) {
  const TrainingArguments& training = arguments.training;
  check_model_output(arguments.output, training.force);
  const std::string classifier = training.only_name();
  const Database database = arguments.group.prepare(arguments.group.read(training), training);
  const TrainedModel trained = GroupTrainer(database, training.options.fixed).train(classifier);
  write_model(arguments.output, trained.model, trained.provenance);
  const ModelFile file = read_model(arguments.output);
  if (arguments.json) {
    Json summary = model_json(file);
    summary["excluded"] = exclusions_of(database.cohort);
    print_json(summary);
    return;
  }
  print_model_summary(file, false);
  print_exclusions(database.cohort);
}

struct Task {
  Path list;
  int number = 0;
};

void run_task(const Task& task) { run_array_task(task.list, task.number); }

}  // namespace

void add_group(Command program) {
  Command command = program.subcommand(
      "group", "Train one model on many people, for someone whom it has never seen.");
  Arguments& arguments = command.runs(run);
  command.option("BIDS_DIR", "", arguments.training.inputs, "One or more BIDS datasets.")
      .required();
  command.option("-o,--output", "MODEL", arguments.output, "The model file to write.").required();
  arguments.group.declare(command);
  arguments.training.declare_shared(command);
  add_json_flag(command, arguments.json);

  Command hidden =
      program.subcommand("group-task", "One task of the Slurm array that group submits.");
  hidden.hide();
  Task& task = hidden.runs(run_task);
  hidden.option("LIST", "", task.list, "The array's list of people.").required();
  hidden.option("TASK", "", task.number, "The task's number.").required();
}

}  // namespace boldloop::cli
