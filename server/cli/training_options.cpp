#include "cli/training_options.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace boldloop::cli {

void TrainingArguments::declare(Command command) {
  command.option("RUN", "", runs, "4D NIfTI files or folders of scanner files, of one person.")
      .required();
  command
      .option("--classifier", "NAME", classifiers,
              "auto (the default), svm, svm-rbf, svr, lda, logistic, nn, crf, sbc, sbc-lin or "
              "rs-sbc; or an average such as lda+svm.")
      .comma_separated();
  command.option("--target", "COLUMN", target,
                 "For svr: the events column with the numbers to predict.");
  command
      .option("--classes", "A,B", labels.classes,
              "The labels to tell apart; by default, all. A+B merges two.  'rest' stands for the "
              "volumes outside "
              "all events, unless an event has that label.")
      .comma_separated();
  command.option("--rest", "NAME", labels.rest, "Make the volumes outside all events a class.");
  command.option("--events,--labels", "FILE", labels.events_files,
                 "A BIDS events file or a 3dsvm .1D label file, once for all runs or once for "
                 "each. By default, X_events.tsv "
                 "for X_bold.nii.gz.");
  command.option("--label-column", "NAME", labels.column, "The events column with the labels.");
  command.option("--label-delay", "SECONDS", labels.delay_s, "How far the signal lags the events.")
      .range(-30, 30);
  command.option("--mask", "FILE", options.mask.file,
                 "The voxels to use, on any grid in the first run's space. By default, the brain.");
  command.option("--regions", "FILE", options.mask.regions,
                 "Keep only the mask's voxels in this region. Repeat it for several.");
  add_run_options(command, reading);

  FixedSettings& fixed = options.fixed;
  command.option("--fwhm-mm", "MM", fixed.fwhm_mm, "Fix the smoothing.").range(0, 20);
  command
      .option("--drift-s", "SECONDS", fixed.drift_s,
              "Fix the baseline's time constant; inf is the running mean.")
      .range(1, HUGE_VAL);
  command.option("--voxels", "COUNT", fixed.voxels, "Fix how many voxels ANOVA selects.")
      .range(1, 1e7);
  command.option("--cost", "C", fixed.cost, "Fix C, the inverse of the penalty on weights.")
      .range(1e-4, 1e4);
  command.option("--shrinkage", "SHARE", fixed.shrinkage, "Fix lda's shrinkage.").range(0.01, 1);
  command.option("--gamma", "GAMMA", fixed.gamma, "Fix svm-rbf's gamma, times the voxel count.")
      .range(1e-4, 100);
  command.option("--members", "COUNT", fixed.members, "Fix the size of rs-sbc's ensemble.")
      .range(1, 1000);
  command
      .option("--subspace", "SHARE", fixed.subspace,
              "Fix the share of voxels that each member sees.")
      .range(1e-4, 1);
  command.flag("--vote", fixed.vote,
               "Let rs-sbc's members vote; by default their logits are averaged.");
  command
      .option("--persistence-s", "SECONDS", fixed.persistence_s,
              "Fix the temporal filter; 0 is off. By default only auto and crf have one.")
      .range(0, 1000);
}

std::vector<std::string> TrainingArguments::names() const {
  std::vector<std::string> names = classifiers;
  if (names.empty()) names.emplace_back(target.empty() ? kAutomatic : "svr");
  for (std::string& name : names) {
    name = folded(name);
    if (name != kAutomatic) parse_classifiers(name);
    if ((name == "svr") != (names.front() == "svr") || (name != "svr" && !target.empty())) {
      throw Error("svr predicts numbers and {} predicts classes. Use one kind at a time.",
                  name == "svr" ? names.front() : name);
    }
  }
  return names;
}

LabelledRuns TrainingArguments::load() const {
  LabelOptions wanted = labels;
  wanted.continuous = names().front() == "svr";
  if (!target.empty()) wanted.column = target;
  const auto labels_volumes = [](const Path& file) {
    return folded(file.extension().string()) == ".1d";
  };
  if (!labels.events_files.empty() && std::ranges::all_of(labels.events_files, labels_volumes))
    wanted.delay_s = 0;
  if (wanted.continuous &&
      (!labels.classes.empty() || !labels.rest.empty() || options.fixed.persistence_s > 0)) {
    throw Error("svr takes no --classes, --rest or --persistence-s.");
  }
  return label_runs(open_runs(runs, reading), wanted);
}

}  // namespace boldloop::cli
