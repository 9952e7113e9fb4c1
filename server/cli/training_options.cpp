#include "cli/training_options.hpp"

#include <fmt/core.h>

namespace boldloop::cli {

void TrainingArguments::declare(Command command) {
  command.option("RUN", "", runs, "4D NIfTI files or folders of scanner files, of one person.")
      .required();
  command.option("--classifier", "NAME", classifier, "svm, a linear support vector machine.")
      .choices({"svm"});
  command
      .option("--classes", "A,B", labels.classes,
              "The labels to tell apart; by default, all. 'rest' stands for the volumes outside "
              "all events, unless an event has that label.")
      .comma_separated();
  command.option("--rest", "NAME", labels.rest, "Make the volumes outside all events a class.");
  command.option("--events", "FILE", labels.events_files,
                 "A BIDS events file, once for all runs or once for each. By default, X_events.tsv "
                 "for X_bold.nii.gz.");
  command.option("--label-column", "NAME", labels.column, "The events column with the labels.");
  command.option("--label-delay", "SECONDS", labels.delay_s, "How far the signal lags the events.")
      .range(-30, 30);
  command.option("--mask", "FILE", options.mask_file,
                 "The voxels to use, on any grid in the first run's space. By default, the brain.");
  add_run_options(command, reading);

  FixedSettings& fixed = options.fixed;
  command.option("--fwhm-mm", "MM", fixed.fwhm_mm, "Fix the smoothing.").range(0, 20);
  command
      .option("--drift-s", "SECONDS", fixed.drift_s,
              "Fix the baseline's time constant; inf is the running mean.")
      .range(1, HUGE_VAL);
  command.option("--voxels", "COUNT", fixed.voxels, "Fix how many voxels ANOVA selects.")
      .range(1, 1e7);
  command.option("--cost", "C", fixed.cost, "Fix the SVM's C.").range(1e-4, 1e4);
}

std::string as_options(const Settings& settings) {
  return fmt::format("--fwhm-mm {:g} --drift-s {:g} --voxels {} --cost {:g}", settings.fwhm_mm,
                     settings.drift_s, settings.voxels, settings.cost);
}

}  // namespace boldloop::cli
