#include <fmt/format.h>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/decision_table.hpp"
#include "cli/pilot_session.hpp"
#include "cli/shared_options.hpp"
#include "session/commentary.hpp"
#include "session/description.hpp"
#include "session/engine.hpp"
#include "store/file_header.hpp"
#include "store/messages.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  /// The model, unless a study names it, and then the runs.
  std::vector<Path> files;
  RunListOptions reading;
  Overrides overrides;
  PilotOptions pilot;
};

/// Prints a row for each volume of a run that is prepared. Returns why the run failed, or nothing.
std::string decode_run(const RecordedRun& run, const v1::RunStarted& started, Engine& engine,
                       Commentary& commentary) {
  std::string failure =
      "no volume got a value; the run is blank, too short, never steady, or without rest for a "
      "baseline. Check that it is a whole BOLD run.";
  std::uint32_t next = 0;
  const auto print = [&](const v1::Volume* volume) {
    const Step step = engine.process(next, volume);
    const v1::Measurement& measurement = step.output.update().measurement();
    for (const Ruling& ruling : step.rulings) commentary.note(to_message(ruling));
    commentary.note(next++, measurement);
    fmt::print("{}\n", table_row(started, step.output.update()));
    if (measurement.status() == v1::STATUS_OK) failure.clear();
    if (measurement.has_refusal()) failure = "refused: " + measurement.refusal().reason();
  };
  engine.start_run(run.info);
  const auto source = run.open();
  while (auto volume = source->next()) {
    while (next < volume->number) print(nullptr);
    const v1::Volume message = to_message(std::move(*volume));
    print(&message);
  }
  return failure;
}

void check_options(const PilotOptions& pilot) {
  if (pilot.study.empty() != pilot.protocol.empty())
    throw Error("--study and --protocol go together. Give both.");
  if (pilot.study.empty() &&
      (!pilot.participant.empty() || !pilot.sources.empty() || !pilot.events.empty()))
    throw Error("--participant, --use and --events need --study.");
}

void run(const Arguments& arguments) {
  PilotOptions options = arguments.pilot;
  check_options(options);
  std::vector<Path> paths = arguments.files;
  if (options.study.empty() ||
      (std::filesystem::is_regular_file(paths.front()) && kModelHeader.starts(paths.front()))) {
    options.model = paths.front();
    paths.erase(paths.begin());
  }
  v1::SessionOpened opened;
  SessionFiles files;
  if (options.study.empty()) {
    files.served = std::make_shared<ModelFile>(read_usable_model(options.model));
    opened.set_model_hash(files.served->hash);
  }
  if (paths.empty()) throw Error("there is no run to decode. Give one after the model.");
  const std::vector<RecordedRun> runs = open_runs(paths, arguments.reading);
  std::optional<PilotSession> pilot;
  if (!options.study.empty()) *opened.mutable_settings() = pilot.emplace(options, runs).study();

  Engine engine(opened, files, arguments.overrides);
  std::vector<std::string> failures;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const PreparedRun prepared =
        pilot ? pilot->next_run(engine.ranges()) : PreparedRun{.models = {files.served}};
    engine.prepare(prepared);
    about(runs[i].path.string(), [&] {
      for (const v1::Block& marker : pilot ? pilot->markers(i) : std::vector<v1::Block>()) {
        v1::JournalRecord record;
        *record.mutable_marker() = marker;
        engine.apply(record);
      }
    });
    v1::RunStarted started = announce(opened, prepared);
    started.set_ordinal(i + 1);
    if (i == 0) fmt::print("{}\n", table_header(started));
    Commentary commentary({.run = runs[i].name}, /*with_refusals=*/false);
    for (const auto& file : prepared.models)
      commentary.compare(*file->space, runs[i].info.acquisition);
    const std::string failure = decode_run(runs[i], started, engine, commentary);
    if (!failure.empty()) failures.push_back(fmt::format("{}: {}", runs[i].path.string(), failure));
  }
  if (!failures.empty()) throw Error("{}", fmt::join(failures, "\n"));
}

}  // namespace

void add_decode(Command program) {
  Command command =
      program.subcommand("decode",
                         "Decode recorded runs as one session, and print a row for each volume. "
                         "With --study, print what a participant would have been sent.");
  Arguments& arguments = command.runs(run);
  PilotOptions& pilot = arguments.pilot;
  command
      .option("FILE", "", arguments.files,
              "A model file, and then the runs in the order scanned: 4D NIfTI files or folders of "
              "scanner files. With --study the model may be left out, and otherwise stands for the "
              "study's first.")
      .required();
  command.option("--study", "FILE", pilot.study, "A study file, as in config/.");
  command.option("--protocol", "NAME", pilot.protocol,
                 "The study's protocol that the runs followed.");
  command.option(
      "--participant", "CODE", pilot.participant,
      "Whose models and masks the study file names; by default from the first run's name.");
  command.option(
      "--use", "NAME=FILE", pilot.sources,
      "A model, or a mask that was drawn on the first run, in place of the study file's.");
  command.option("--events", "FILE", pilot.events,
                 "For a protocol with markers: its blocks. By default each run's own events file.");
  add_run_options(command, arguments.reading);
  command.flag("--allow-other-head", arguments.overrides.any_head,
               "Decode even if the head does not look like the model's.");
  add_phase_encoding_flag(command, arguments.overrides.any_phase_encoding);
}

}  // namespace boldloop::cli
