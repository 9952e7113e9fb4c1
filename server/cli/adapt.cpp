#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/model_summary.hpp"
#include "cli/person_options.hpp"
#include "offline/adapted_model.hpp"
#include "signal/acquisition_check.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path model;
  PersonArguments person;
  std::string side;
  Path output;
  bool any_phase_encoding = false;
  bool any_lesion_side = false;
  bool json = false;
};

bool is_mirrored(const std::string& side, bool mirrors) {
  if (mirrors == side.empty()) {
    throw Error("{}", mirrors ? "its people were mirrored by their affected side. Give the "
                                "patient's with --affected-side."
                              : "its people were not mirrored, so it takes no --affected-side.");
  }
  return side == "right";
}

void run(const Arguments& arguments) {
  check_model_output(arguments.output, arguments.person.force);
  const ModelFile file = read_model(arguments.model);
  const ModelSpace& space = *file.model->space;
  if (!space.group)
    throw Error("{}: it is one person's model, and needs no adapting.", arguments.model.string());
  if (space.adaptation)
    throw Error("{}: it is one person's already. Adapt the group's own model.",
                arguments.model.string());
  if (std::filesystem::exists(arguments.output) &&
      std::filesystem::equivalent(arguments.model, arguments.output)) {
    throw Error("{}: that would replace the group's model. Choose another name.",
                arguments.output.string());
  }
  PersonArguments given = arguments.person;
  given.files.mirrored = about(arguments.model.string(),
                               [&] { return is_mirrored(arguments.side, space.group->mirrors); });
  const Person person = given.load(space.reference.grid);
  const auto [adaptation, failure] = adapt(space, person);
  given.write_picture(space.brain(), person, adaptation->warp);
  if (!failure.empty()) {
    throw Error("{}: it does not fit the group's template: {}. {}", given.scan.string(), failure,
                given.remedy());
  }
  if (!arguments.any_lesion_side &&
      space.side_of(adaptation->lesion) * space.group->lesion_side < 0) {
    throw Error(
        "with --affected-side {}, the lesion lies opposite those of the group. Check the side. If "
        "it is correct, as after a cerebellar stroke, add --allow-lesion-side.",
        arguments.side);
  }
  const Acquisition acquisition = read_acquisition(given.scan, given.reading);
  if (const std::string warning = acquisition_warning(space, acquisition); !warning.empty())
    log::warning("{}: {}", given.scan.string(), warning);
  const AdaptedModel adapted = about(given.scan.string(), [&] {
    return adapt_model(*file.model, adaptation, acquisition, arguments.any_phase_encoding);
  });
  write_model(arguments.output, adapted.model, file.provenance);

  const ModelFile written = read_model(arguments.output);
  if (arguments.json) {
    Json summary = model_json(written);
    summary.update(
        {{"lesion_weight", adapted.lesion_weight}, {"retained_weight", adapted.retained_weight}});
    print_json(summary);
    return;
  }
  fmt::print("Adapted     {}with a similarity of {:.2f}\n",
             given.files.mirrored ? "in mirror image, " : "", adaptation->similarity);
  fmt::print("Lesion      {}\n",
             given.files.lesion.empty()
                 ? "none was given"
                 : fmt::format("it takes {:.0f}% of the weight", 100 * adapted.lesion_weight));
  fmt::print("In view     {:.0f}% of the weight\nChecksum    {}\n", 100 * adapted.retained_weight,
             written.hash);
}

}  // namespace

void add_adapt(Command program) {
  Command command = program.subcommand(
      "adapt",
      "Fit a group's model to one person before their session. It then serves as their own would.");
  Arguments& arguments = command.runs(run);
  command.option("MODEL", "", arguments.model, "A group's model.").required();
  arguments.person.declare(command);
  command
      .option("--affected-side", "SIDE", arguments.side,
              "left or right, in the sense of the group's --mirror-by.")
      .one_of({"left", "right"});
  command.flag("--allow-lesion-side", arguments.any_lesion_side,
               "Go on even if the lesion then lies opposite those of the group.");
  add_phase_encoding_flag(command, arguments.any_phase_encoding);
  command.option("-o,--output", "MODEL", arguments.output, "The model file to write.").required();
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
