#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/model_summary.hpp"
#include "cli/training_options.hpp"
#include "imaging/nifti_writer.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  TrainingArguments training;
  Path output;
  Path map;
  int map_repeats = 50;

  bool json = false;
};

void write_predictive_map(const Path& path, const TrainedModel& trained) {
  const ModelSpace& space = *trained.model.space;
  std::vector<Image> images;
  for (const auto& map : trained.predictive_map.rowwise()) {
    Image& image = images.emplace_back(space.reference.grid);
    for (int i = 0; i < map.size(); ++i)
      image.values[space.mask[trained.model.unscheduled.selected[i]]] = map[i];
  }
  write_nifti(path, images);
}

void run(const Arguments& arguments) {
  const TrainingArguments training = arguments.training.resolved();
  check_model_output(arguments.output, training.force);
  const std::string classifier = training.only_name();
  TrainingOptions options = training.options;
  if (!arguments.map.empty()) {
    if (classifier != "rs-sbc") throw Error("--predictive-map needs --classifier rs-sbc.");
    check_nifti_output(arguments.map, training.force);
    options.map_repeats = arguments.map_repeats;
  }
  const TrainedModel trained = train(training.load(), classifier, options);
  write_model(arguments.output, trained.model, trained.provenance);
  if (!arguments.map.empty()) write_predictive_map(arguments.map, trained);

  print_model_summary(read_model(arguments.output), arguments.json);
}

}  // namespace

void add_train(Command program) {
  Command command = program.subcommand(
      "train", "Train a model. Cross-validation chooses every setting that is not fixed.");
  Arguments& arguments = command.runs(run);
  command
      .option("RUN", "", arguments.training.inputs,
              "4D NIfTI files or folders of scanner files, of one person and any sessions.")
      .required();
  arguments.training.declare_shared(command);
  arguments.training.declare_individual(command);
  command.option("-o,--output", "MODEL", arguments.output, "The model file to write.").required();
  command.option("--predictive-map", "OUT.nii.gz", arguments.map,
                 "For rs-sbc: write the voxels that most repeated ensembles select.");
  command.option("--map-repeats", "COUNT", arguments.map_repeats, "Ensembles for that map.")
      .range(1, 1000);

  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
