#include "cli/person_options.hpp"

#include "base/error.hpp"
#include "render/alignment_picture.hpp"

namespace boldloop::cli {

void PersonArguments::declare(Command command) {
  command.option("SCAN", "", scan, "One EPI volume, or a run; a few volumes are enough.")
      .required();
  command.option("--lesion", "MASK", files.lesion, "Leave this region out.");
  command.option("--t1", "FILE", files.t1, "The T1 that the lesion was drawn on.");
  command.option("--transform", "FILE", files.transforms,
                 "An ITK or ANTs transform from the template (fixed) to the scan (moving), to use "
                 "in place of ours. Of ANTs's two files, give the Warp first.");
  command.option("--picture", "OUT.png", picture, "Draw the result, even if it fails.");
  add_run_options(command, reading);
  add_force_flag(command, force);
}

Person PersonArguments::load(const Grid& grid) const {
  if (!picture.empty()) {
    if (picture.extension() != ".png")
      throw Error("{}: the picture's name must end in .png.", picture.string());
    check_output(picture, force);
  }
  return load_person(read_scan(scan, reading), files, grid);
}

std::string PersonArguments::remedy() const {
  if (!files.transforms.empty())
    return "Check the transform's direction, and that none of its files is missing.";
  return fmt::format("Check that it shows a whole brain{}; --picture draws the attempt.",
                     files.lesion.empty() ? "" : ", and where the lesion lies");
}

void PersonArguments::write_picture(const Brain& standard, const Person& person,
                                    const Warp& warp) const {
  if (!picture.empty())
    write_file_atomically(picture,
                          alignment_picture(standard, person.scan, person.brain().known, warp));
}

}  // namespace boldloop::cli
