#include "cli/training_options.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "offline/continuation.hpp"
#include "store/bids_dataset.hpp"
#include "store/sidecar.hpp"

namespace boldloop::cli {

void TrainingArguments::declare_shared(Command command) {
  command
      .option("--classifier", "NAME", classifiers,
              "auto (the default), svm, lda, logistic, or an average such as lda+svm. For one "
              "person also svm-rbf, svr, nn, crf, sbc, sbc-lin and rs-sbc.")
      .comma_separated();
  command
      .option("--classes", "A,B", labels.classes,
              "The labels to tell apart; by default, all. A+B merges two. 'rest' stands for the "
              "volumes outside all events, unless an event has that label.")
      .comma_separated();
  command.option("--rest", "NAME", labels.rest, "Make the volumes outside all events a class.");
  add_events_options(command, labels);
  command
      .option("--label-delay", "SECONDS", labels.delay_s,
              "How far the signal lags the events; by default 4.")
      .range(-30, 30);
  add_mask_options(command, options.mask);
  add_export_options(command, reading.exports);
  add_phase_encoding_flag(command, options.any_phase_encoding);
  command.flag("--with-feedback", with_feedback,
               "Also take the feedback and transfer runs that a study recorded.");

  FixedSettings& fixed = options.fixed;
  command.option("--fwhm-mm", "MM", fixed.fwhm_mm, "Fix the smoothing.").range(0, 20);
  command
      .option(
          "--drift-s", "SECONDS", fixed.drift_s,
          "Fix the baseline's time constant for runs without a schedule; inf is the running mean.")
      .range(1, HUGE_VAL);
  command
      .option("--memory-s", "SECONDS", fixed.memory_s,
              "Fix the baseline's memory for runs with a schedule, as in a study.")
      .range(20, 1e5);
  command.option("--voxels", "COUNT", fixed.voxels, "Fix how many voxels ANOVA selects.")
      .range(1, 1e7);
  command.option("--cost", "C", fixed.cost, "Fix C, the inverse of the penalty on weights.")
      .range(1e-4, 1e4);
  command.option("--shrinkage", "SHARE", fixed.shrinkage, "Fix lda's shrinkage.").range(0.01, 1);
  command
      .option("--persistence-s", "SECONDS", fixed.persistence_s,
              "Fix the temporal filter; 0 is off. By default only auto and crf have one.")
      .range(0, 1000);
  add_force_flag(command, force);
}

void TrainingArguments::declare_individual(Command command) {
  FixedSettings& fixed = options.fixed;
  command.option("--from", "MODEL", base, "Continue from this model, one person's or a group's.");
  command.option("--keep", "SHARE", fixed.keep, "Fix that model's share in the decisions.")
      .range(0.01, 0.99);
  add_t1_option(command, options.mask);
  add_series_option(command, reading);
  command.option("--target", "COLUMN", target,
                 "For svr: the events column with the numbers to predict.");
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

std::string TrainingArguments::only_name() const {
  const std::vector<std::string> all = names();
  if (all.size() > 1)
    throw Error(
        "a model has one classifier. Compare several with evaluate, or average them as A+B.");
  return all.front();
}

TrainingArguments TrainingArguments::resolved() const {
  if (base.empty() && options.fixed.keep) throw Error("--keep needs --from.");
  if (base.empty()) return *this;
  if (!options.mask.file.empty() || !options.mask.regions.empty() || options.fixed.drift_s ||
      options.fixed.memory_s || !labels.classes.empty()) {
    throw Error(
        "{}: training continues with its classes, mask and drift filter, so leave out --classes, "
        "--mask, --regions, --drift-s and --memory-s.",
        base.string());
  }
  TrainingArguments result = *this;
  const ModelFile& file =
      *(result.options.base = std::make_shared<ModelFile>(read_usable_model(base)));
  about(base.string(), [&] { linear_part(file.model->unscheduled, *file.space); });
  result.labels.classes = file.model->classes;
  if (target.empty()) result.target = file.model->target;
  if (!labels.delay_s && !file.provenance.runs().empty())
    result.labels.delay_s = file.provenance.label_delay_s();
  return result;
}

LabelOptions TrainingArguments::label_options() const {
  LabelOptions wanted = labels;
  wanted.continuous = names().front() == "svr";
  if (!target.empty()) wanted.column = target;
  if (wanted.continuous &&
      (!labels.classes.empty() || !labels.rest.empty() || options.fixed.persistence_s > 0)) {
    throw Error("svr takes no --classes, --rest or --persistence-s.");
  }
  return wanted;
}

LabelledRuns TrainingArguments::load() const {
  for (const Path& input : inputs) {
    if (is_bids_dataset(input))
      throw Error("{}: it is a BIDS dataset. Give one person's runs, or use group.",
                  input.string());
  }
  std::vector<Path> runs;
  const LabelOptions wanted = label_options();
  for (const Path& input : inputs) {
    const std::string reason = reason_against_training(input, with_feedback);
    if (reason.empty()) {
      runs.push_back(input);
    } else if (wanted.events_files.size() > 1 || (runs.empty() && &input == &inputs.back())) {
      throw Error("{}: {}", input.string(), reason);
    } else {
      log::warning("{} is left out: {}", input.string(), reason);
    }
  }
  return label_runs(open_runs(runs, reading), wanted);
}

}  // namespace boldloop::cli
