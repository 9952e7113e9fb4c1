#include "cli/commands.hpp"
#include "cli/model_summary.hpp"
#include "cli/shared_options.hpp"
#include "offline/imported_model.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  ImportOptions options;
  Path output;
  bool force = false;
  bool json = false;
};

void run(const Arguments& arguments) {
  check_model_output(arguments.output, arguments.force);
  const TrainedModel imported = import_model(arguments.options);
  write_model(arguments.output, imported.model, imported.provenance);
  print_model_summary(read_model(arguments.output), arguments.json);
}

}  // namespace

void add_import(Command program) {
  Command command =
      program.subcommand("import", "Wrap a weight map that was trained elsewhere as a model.");
  Arguments& arguments = command.runs(run);
  ImportOptions& options = arguments.options;
  command
      .option("WEIGHTS", "", options.weights,
              "NIfTI: one map for two classes, or one for each class.")
      .required();
  command
      .option("--reference", "FILE", options.reference,
              "The EPI volume on whose grid and at whose gain it was trained.")
      .required();
  command
      .option("--classes", "A,B", options.classes,
              "With one map, the class of positive values comes first.")
      .comma_separated()
      .required();
  command.option("--bias", "B", options.biases, "Added to each map's projection; by default 0.")
      .comma_separated()
      .range(-1e30, 1e30);
  command.option("--scale", "FACTOR", options.scale, "Multiplies the weights.").range(-1e30, 1e30);
  command.flag("--raw", options.raw,
               "The bias was learned on raw intensities, not on drift-free ones.");
  command.option("--drift-s", "SECONDS", options.drift_s, "The baseline's time constant.")
      .range(1, HUGE_VAL);
  command
      .option("--sharpness", "FACTOR", options.sharpness,
              "Probabilities are the softmax of this times the decisions.")
      .range(1e-9, 1e9);
  command.option("-o,--output", "MODEL", arguments.output, "The model file to write.").required();
  add_force_flag(command, arguments.force);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
