#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/decision_table.hpp"
#include "cli/shared_options.hpp"
#include "pipeline/pipeline.hpp"
#include "session/commentary.hpp"
#include "store/messages.hpp"
#include "store/model_file.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path model;
  std::vector<Path> runs;
  RunListOptions reading;
  Overrides overrides;
};

/// Returns why the run failed, or nothing.
std::string decode_run(const RecordedRun& run, std::uint32_t ordinal, Pipeline& pipeline,
                       const Model& model) {
  const std::vector<std::string>& classes = model.classes;
  Commentary commentary({.run = run.name}, /*with_refusals=*/false);
  commentary.compare(*model.space, run.info.acquisition);
  std::string failure =
      "no volume got a value; the run is blank, too short or never steady. Check that it is a "
      "whole BOLD run.";
  std::uint32_t next = 0;
  const auto print = [&](const Measurement& measurement) {
    const v1::Measurement message = to_message(measurement, classes);
    if (measurement.alignment) commentary.note(to_message(*measurement.alignment));
    commentary.note(next, message);
    fmt::print("{}\n", decision_row(ordinal, next++, message, classes.size()));
  };
  pipeline.start_run(run.info.acquisition);
  const auto source = run.open();
  while (const auto volume = source->next()) {
    while (next < volume->number) print({});
    const Measurement measurement =
        pipeline.process(volume->number, volume->stored.decode(run.info.grid));

    print(measurement);
    if (measurement.status == Status::ok) failure.clear();
    if (measurement.refusal) failure = "refused: " + measurement.refusal->reason;
  }
  return failure;
}

void run(const Arguments& arguments) {
  const auto model = read_usable_model(arguments.model).model;
  const std::vector<RecordedRun> runs = open_runs(arguments.runs, arguments.reading);
  Pipeline pipeline(model, arguments.overrides);
  fmt::print("{}\n", decision_header(model->classes));
  std::string failures;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string failure = decode_run(runs[i], i + 1, pipeline, *model);
    if (failure.empty()) continue;
    failures +=
        fmt::format("{}{}: {}", failures.empty() ? "" : "\n", runs[i].path.string(), failure);
  }
  if (!failures.empty()) throw Error("{}", failures);
}

}  // namespace

void add_decode(Command program) {
  Command command = program.subcommand(
      "decode", "Decode recorded runs as one session, and print a row for each volume.");
  Arguments& arguments = command.runs(run);
  command.option("MODEL", "", arguments.model, "A model file.").required();
  command
      .option("RUN", "", arguments.runs,
              "4D NIfTI files or folders of scanner files, in the order scanned.")
      .required();
  add_run_options(command, arguments.reading);
  command.flag("--allow-other-head", arguments.overrides.any_head,
               "Decode even if the head does not look like the model's.");
  add_phase_encoding_flag(command, arguments.overrides.any_phase_encoding);
}

}  // namespace boldloop::cli
