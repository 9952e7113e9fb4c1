#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "boldloop/client/operator.hpp"
#include "cli/session_arguments.hpp"
#include "cli/session_summary.hpp"
#include "study/region_file.hpp"

namespace boldloop::cli {
namespace {

struct Arguments : SessionArguments {
  std::string name;
  SourceFiles files;
  std::vector<int> runs;
  bool with_feedback = false;
  bool all_visits = false;
};

void train(const Arguments& arguments) {
  auto request = arguments.request<v1::TrainModelRequest>();
  request.set_model(arguments.name);
  request.mutable_runs()->Add(arguments.runs.begin(), arguments.runs.end());
  request.set_with_feedback(arguments.with_feedback);
  request.set_all_visits(arguments.all_visits);
  log::info("Asking the daemon to train.");
  print_source_summary(client::train_model(arguments.endpoint, request));
  log::info("The next run to start will use this model.");
}

void use(const Arguments& arguments) {
  const SourceFiles& files = arguments.files;
  const bool is_mask = !files.reference.empty() || !files.template_image.empty();
  if (is_mask ? !files.reference.empty() && !files.template_image.empty()
              : files.file.string().find(".nii") != std::string::npos) {
    throw Error("a mask needs either --reference, the scan that it was drawn on, or --template.");
  }
  auto request = arguments.request<v1::UseSourceRequest>();
  request.set_name(arguments.name);
  request.set_model_file((is_mask ? make_region(files) : read_model_file(files.file)).bytes);
  print_source_summary(client::use_source(arguments.endpoint, request));
}

}  // namespace

void add_source_commands(Command session) {
  Command training = session.subcommand(
      "train", "Train the participant's model on this visit's localiser runs, and switch to it.");
  Arguments& trained = declare_for_session(training, train);
  training.option("MODEL", "", trained.name, "One of the study file's; by default its first.");
  training
      .option("--runs", "A,B", trained.runs,
              "These runs of the session, of any kind, by their numbers in `session status`.")
      .comma_separated()
      .range(1, 1e6);
  training.flag("--with-feedback", trained.with_feedback, "Add the feedback and transfer runs.");
  training.flag("--all-visits", trained.all_visits, "Add the participant's earlier visits.");

  Command using_file =
      session.subcommand("use", "Give the participant a model or a region, from the next run on.");
  Arguments& used = declare_for_session(using_file, use);
  using_file.option("NAME", "", used.name, "A model or a region of the study file.").required();
  using_file
      .option("FILE", "", used.files.file,
              "A model file, or a mask as FILE[:LABELS or :PROBABILITY].")
      .required();
  using_file.option("--reference", "SCAN", used.files.reference,
                    "The EPI image or run that the mask was drawn on.");
  using_file.option("--template", "FILE", used.files.template_image,
                    "Or the template that it goes with: a T1 without skull, or an EPI.");
}

}  // namespace boldloop::cli
