#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/decision_table.hpp"
#include "cli/json_output.hpp"
#include "cli/model_summary.hpp"
#include "cli/session_summary.hpp"
#include "cli/shared_options.hpp"
#include "imaging/nifti_writer.hpp"
#include "offline/weight_images.hpp"
#include "store/file_header.hpp"
#include "store/journal_file.hpp"
#include "store/session_record.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path path;
  Path weights;
  Path reference;
  bool in_study = false;
  bool decisions = false;
  bool force = false;
  bool json = false;
};

void inspect_model(const Arguments& arguments) {
  const ModelFile file = read_model_file(arguments.path);
  if (arguments.decisions) throw Error("--decisions needs a session's folder, not a model.");
  for (const Path& output : {arguments.weights, arguments.reference}) {
    if (!output.empty()) check_nifti_output(output, arguments.force);
  }
  const bool in_template = file.space->group.has_value();
  const DecoderSource fit{file.model, arguments.in_study};
  const bool by_class = file.model && fit.decoder().has_named_maps() &&
                        fit.decoder().head.paired_classes <= 2 && !file.model->classes.empty();
  if (!arguments.weights.empty())
    write_nifti(
        arguments.weights,
        file.model ? weight_images(fit) : weight_images(Source{.kind = RegionSource{file.space}}),
        {.intent_name = by_class ? "" : kNotClassMaps, .in_template = in_template});
  if (!arguments.reference.empty())
    write_nifti(arguments.reference, {&file.space->reference, 1}, {.in_template = in_template});
  print_model_summary(file, arguments.json);
}

void print_decisions(const SessionRecord& session) {
  const std::string& hash = session.opened().model_hash();
  if (hash.empty())
    throw Error(
        "the session served no one model. A study's values are in its dataset's feedback tables.");
  const auto model = read_model(model_path(session.folder(), hash)).model;
  fmt::print("{}\n", decision_header(model->classes));
  for (const RunRecord& run : session.runs()) {
    for (const v1::VolumeUpdate& update : run.updates) {
      fmt::print("{}\n", decision_row(run.status.ordinal(), update.volume(), update.measurement(),
                                      model->classes.size()));
    }
  }
}

void inspect_session(const Path& journal, const Arguments& arguments) {
  if (!arguments.weights.empty() || !arguments.reference.empty()) {
    throw Error("--weights and --reference need a model. The session's is in its folder.");
  }
  const SessionRecord session(journal);
  if (session.unread_bytes() > 0) {
    log::warning("{}: its last {} bytes are cut or damaged.", journal.string(),
                 session.unread_bytes());
  } else if (!session.is_closed()) {
    log::info("The session is still open, or its daemon was killed.");
  }
  if (arguments.decisions) {
    print_decisions(session);
  } else if (arguments.json) {
    Json summary = to_json(session.status());
    summary["closed"] = session.is_closed();
    print_json(summary);
  } else {
    print_session_summary(session.status());
  }
}

void run(const Arguments& arguments) {
  if (std::filesystem::is_directory(arguments.path)) {
    inspect_session(arguments.path / kJournalFileName, arguments);
  } else if (kJournalHeader.starts(arguments.path)) {
    inspect_session(arguments.path, arguments);
  } else {
    inspect_model(arguments);
  }
}

}  // namespace

void add_inspect(Command program) {
  Command command = program.subcommand("inspect", "Summarise a model or a recorded session.");
  Arguments& arguments = command.runs(run);
  command.option("PATH", "", arguments.path, "A model file, or a session's folder.").required();
  command.option("--weights", "OUT.nii.gz", arguments.weights,
                 "Write the weight maps as they act on raw intensities, a volume for each map.");
  command.flag("--in-study", arguments.in_study,
               "With --weights: those that a study uses, on the scale of its decision signal.");
  command.option("--reference", "OUT.nii.gz", arguments.reference,
                 "Write the model's reference image, to view the maps on.");
  command.flag("--decisions", arguments.decisions,
               "Print a session's decisions, with decode's columns.");
  add_force_flag(command, arguments.force);
  add_json_flag(command, arguments.json);
}

}  // namespace boldloop::cli
