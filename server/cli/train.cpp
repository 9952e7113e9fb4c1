#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/model_summary.hpp"
#include "cli/training_options.hpp"
#include "store/file_header.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  TrainingArguments training;
  Path output;
  bool force = false;
  bool json = false;
};

void warn_if_weak(const TrainedModel& trained) {
  constexpr double kLeastGain = 0.1;
  const double chance = 1 / static_cast<double>(trained.model.classes.size());
  if (trained.provenance.validation_accuracy() < chance + kLeastGain) {
    log::warning("the model is near chance ({:.2f}) even on its own data. Check events and delay.",
                 chance);
  }
  if (trained.provenance.validation() == "half blocks") {
    log::warning("a class has only one block, so accuracy and probabilities are overconfident.");
  }
}

/// A slip of the hand must not cost a scan or an events file, even with --force.
void check_replaces_only_a_model(const Path& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_empty(path) &&
      !kModelHeader.starts(path)) {
    throw Error("{}: it is not a model, so it will not be replaced. Choose another name.",
                path.string());
  }
}

void run(const Arguments& arguments) {
  check_output(arguments.output, arguments.force);
  check_replaces_only_a_model(arguments.output);
  const TrainedModel trained = train(arguments.training.load(), arguments.training.options);
  write_model(arguments.output, trained.model, trained.provenance);
  warn_if_weak(trained);
  print_model_summary(read_model(arguments.output), arguments.json);
}

}  // namespace

void add_train(Command program) {
  Command command = program.subcommand(
      "train", "Train a model. Cross-validation chooses every setting that is not fixed.");
  Arguments& arguments = command.runs(run);
  arguments.training.declare(command);
  command.option("-o,--output", "MODEL", arguments.output, "The model file to write.").required();
  add_force_flag(command, arguments.force);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
