#include "cli/group_options.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "offline/group/group_report.hpp"

namespace boldloop::cli {

void GroupArguments::declare(Command command) {
  command.option("--select", "COLUMN=VALUE", cohort.select,
                 "Take the people with this value in participants.tsv; A,B for either. Repeat it "
                 "for several conditions.");
  command
      .option("--task", "A,B", cohort.tasks,
              "The tasks to use; by default the only one with events.")
      .comma_separated();
  command.option("--sessions", "A,B", cohort.sessions, "The sessions to use; by default all.")
      .comma_separated();
  command.option("--mirror-by", "COLUMN", cohort.mirror_by,
                 "Mirror the people for whom this column of participants.tsv says right.");
  command.option("--template", "FILE", database.space.file,
                 "The space to normalise to: an EPI, or a T1 without skull. By default, the mean "
                 "of the people themselves.");
  command.option("--voxel-mm", "MM", database.space.voxel_mm, "The group's voxel size.")
      .range(2, 6);
  add_freedom_option(command, freedom);
  command.option("--transforms", "DIR", cohort.transforms,
                 "Each person's ITK or ANTs transform from --template to their first run, to use "
                 "in place of ours.");
  command.option("--work-dir", "DIR", database.work,
                 "Where each person's step is cached; by default boldloop-work.");
  command.option("--executor", "NAME", executor, "Where the steps run: local or slurm.")
      .one_of({"local", "slurm"});
  command.option("--sbatch", "OPTION", database.executor.sbatch,
                 "Passed to sbatch, as in --sbatch=--partition=short. Repeat it for several.");
  command.option(
      "--report", "OUT.html", report,
      "The page with each person's normalisation and motion; by default in the work folder.");
}

bool GroupArguments::is_used() const {
  return !cohort.mirror_by.empty() || !cohort.transforms.empty() || !report.empty() ||
         freedom != "nonlinear" || executor != "local";
}

Cohort GroupArguments::read(const TrainingArguments& training) const {
  if (!cohort.transforms.empty() && database.space.file.empty())
    throw Error("--transforms needs the --template that they lead from.");
  if (!report.empty()) check_page_output(report, training.force);
  CohortOptions options = cohort;
  options.any_phase_encoding = training.options.any_phase_encoding;
  options.with_feedback = training.with_feedback;
  return read_cohort(training.inputs, options, training.reading, training.label_options());
}

Database GroupArguments::prepare(Cohort people, const TrainingArguments& training) const {
  for (const std::string& name : training.names()) {
    if (name != kAutomatic &&
        !std::ranges::all_of(parse_classifiers(name), &Classifier::averages)) {
      throw Error("a group's classifier is auto, lda, logistic or svm, not {}.", name);
    }
  }
  DatabaseOptions options = database;
  options.space.freedom = freedom_of(freedom);
  options.space.mirrors = !cohort.mirror_by.empty();
  options.mask = training.options.mask;
  options.executor.slurm = executor == "slurm";
  Database prepared = prepare_database(std::move(people), options);
  const Path page = report.empty() ? database.work / "report.html" : report;
  write_file_atomically(page, group_page(prepared));
  log::info("{} people are in the group. Look at them in {}", prepared.included().size(),
            page.string());
  return prepared;
}

void print_exclusions(const Cohort& cohort) {
  for (const auto& [person, run, reason] : cohort.excluded)
    fmt::print("Left out    {}: {}\n", run.empty() ? person : run, reason);
}

}  // namespace boldloop::cli
