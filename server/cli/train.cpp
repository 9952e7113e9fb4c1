#include "base/error.hpp"
#include "base/log.hpp"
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
  bool force = false;
  bool json = false;
};

void warn_if_weak(const TrainedModel& trained) {
  constexpr double kLeastGain = 0.1;
  const auto classes = static_cast<double>(trained.model.classes.size());
  const double chance = classes > 0 ? 1 / classes : 0;
  if (trained.provenance.validation_accuracy() < chance + kLeastGain) {
    log::warning("the model is near chance ({:.2f}) even on its own data. Check events and delay.",
                 chance);
  }
  if (trained.provenance.validation() == "half blocks") {
    log::warning("a class has only one block, so accuracy and probabilities are overconfident.");
  }
}

void write_predictive_map(const Path& path, const TrainedModel& trained) {
  const ModelSpace& space = *trained.model.space;
  std::vector<Image> images;
  for (const auto& map : trained.predictive_map.rowwise()) {
    Image& image = images.emplace_back(space.reference.grid);
    for (int i = 0; i < map.size(); ++i)
      image.values[space.mask[trained.model.selected[i]]] = map[i];
  }
  write_nifti(path, images);
}

void run(const Arguments& arguments) {
  check_model_output(arguments.output, arguments.force);
  const std::vector<std::string> names = arguments.training.names();
  if (names.size() > 1)
    throw Error(
        "a model has one classifier. Compare several with evaluate, or average them as A+B.");
  TrainingOptions options = arguments.training.options;
  if (!arguments.map.empty()) {
    if (names.front() != "rs-sbc") throw Error("--predictive-map needs --classifier rs-sbc.");
    check_nifti_output(arguments.map, arguments.force);
    options.map_repeats = arguments.map_repeats;
  }
  const TrainedModel trained = train(arguments.training.load(), names.front(), options);
  write_model(arguments.output, trained.model, trained.provenance);
  if (!arguments.map.empty()) write_predictive_map(arguments.map, trained);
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
  command.option("--predictive-map", "OUT.nii.gz", arguments.map,
                 "For rs-sbc: write the voxels that most repeated ensembles select.");
  command.option("--map-repeats", "COUNT", arguments.map_repeats, "Ensembles for that map.")
      .range(1, 1000);
  add_force_flag(command, arguments.force);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
