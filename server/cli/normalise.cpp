#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/person_options.hpp"
#include "imaging/registration.hpp"
#include "imaging/transform_file.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  PersonArguments person;
  Path standard;
  std::string freedom = "nonlinear";
  bool same_head = false;
  Path output;
  bool json = false;
};

Normalisation as_one_head(const Image& fixed, const Image& moving) {
  const Registration match = register_rigid(fixed, moving);
  Normalisation result{.fixed_to_moving = Warp(match.fixed_to_moving),
                       .similarity = match.similarity,
                       .overlap = match.overlap};
  if (match.similarity < kSameHeadSimilarity) {
    result.failure = fmt::format("its similarity is {:.2f}, where one head needs {}",
                                 match.similarity, kSameHeadSimilarity);
  }
  return result;
}

void run(const Arguments& arguments) {
  check_nifti_output(arguments.output, arguments.person.force);
  const Brain standard = read_template(arguments.standard);
  const Grid& grid = standard.image.grid;
  const Person person = arguments.person.load(grid);
  const Normalisation match = arguments.same_head
                                  ? as_one_head(read_scan(arguments.standard, {}), person.scan)
                                  : person.normalise_to(standard, {freedom_of(arguments.freedom)});
  arguments.person.write_picture(standard, person, match.fixed_to_moving);
  if (!match.failure.empty()) {
    throw Error("{}: it does not fit {}: {}. {}", arguments.person.scan.string(),
                arguments.standard.string(), match.failure, arguments.person.remedy());
  }
  write_transform(arguments.output, match.fixed_to_moving, grid);
  if (arguments.json) {
    print_json({{"similarity", match.similarity},
                {"overlap", match.overlap},
                {"least_jacobian", match.least_jacobian}});
    return;
  }
  fmt::print("Similarity {:.2f}; {:.0f}% of the brain is in view; the least Jacobian is {:.2f}\n",
             match.similarity, 100 * match.overlap, match.least_jacobian);
}

}  // namespace

void add_normalise(Command program) {
  Command command = program.subcommand(
      "normalise", "Register a scan to a template, and write the warp as ANTs would.");
  Arguments& arguments = command.runs(run);
  arguments.person.declare(command);
  command.option("--template", "FILE", arguments.standard, "An EPI, or a T1 without skull.")
      .required();
  add_freedom_option(command, arguments.freedom);
  command.flag("--same-head", arguments.same_head,
               "The template is an EPI of the same person: register rigidly, as between sessions.");
  command
      .option("-o,--output", "WARP.nii.gz", arguments.output,
              "The displacement field to write, on the template's grid.")
      .required();
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
