#include <csignal>

#include "base/allocator.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop_signal.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "net/grpc_server.hpp"
#include "net/scanner_routes.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path config;
  Path model;
  std::string grpc;
  Path data_dir;
  std::string target;
  Path watch;
  std::string dicom;
  std::string vsend;
  /// An echo of 0 stands for "not given".
  ExportOptions exports{.echo = 0};
};

SessionSettings settings_from(const Arguments& arguments) {
  SiteConfig site = arguments.config.empty() ? SiteConfig() : read_site_config(arguments.config);
  if (!arguments.model.empty()) site.model = arguments.model;
  if (!arguments.grpc.empty()) site.grpc = arguments.grpc;
  if (!arguments.data_dir.empty()) site.data_dir = arguments.data_dir;
  if (!arguments.target.empty()) site.target = arguments.target;
  if (!arguments.watch.empty()) site.watch = arguments.watch;
  if (!arguments.dicom.empty()) site.dicom = arguments.dicom;
  if (!arguments.vsend.empty()) site.vsend = arguments.vsend;
  const ExportOptions& given = arguments.exports;
  if (given.echo > 0) site.exports.echo = given.echo;
  site.exports.repetition_time_s = given.repetition_time_s;
  site.exports.poll = given.poll;
  site.exports.any_series = given.any_series;
  if (site.model.empty()) throw Error("there is no model to serve. Give one with --model.");

  SessionSettings settings{.site = site,
                           .model = std::make_shared<ModelFile>(read_usable_model(site.model))};
  if (site.target.empty()) return settings;
  const std::vector<std::string>& classes = settings.model->model->classes;
  const auto target = find_name(classes, site.target);
  if (!target) {
    throw Error("{}: it has no class '{}' to be the target; its classes are {}.",
                site.model.string(), site.target, listed(classes));
  }
  settings.target = static_cast<int>(*target);
  return settings;
}

/// Finds out now, and not with a person in the scanner, whether sessions can be recorded.
void prepare_data_dir(const Path& folder) {
  namespace fs = std::filesystem;
  std::error_code failure;
  if (fs::create_directories(folder, failure)) fs::permissions(folder, fs::perms::owner_all);
  if (failure) {
    throw Error("{}: cannot create it: {}. Give another --data-dir.", folder.string(),
                failure.message());
  }
  const AtomicFile trial(folder / "session");
}

void run(const Arguments& arguments) {
  tune_allocator();
  const SessionSettings settings = settings_from(arguments);
  prepare_data_dir(settings.site.data_dir);
  catch_stop_signals();
  // Neither a closed log pipe nor a file size limit may end a session.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));

  Registry registry(settings);
  const GrpcServer server(settings.site.grpc, registry);
  auto routes = std::make_unique<ScannerRoutes>(registry);
  log::show_timestamps();
  log::info("serving {} ({}) on {}", settings.site.model.string(),
            listed(settings.model->model->classes), server.address());
  fmt::print("grpc {}\n", server.address());
  if (routes->dicom() != nullptr) fmt::print("dicom {}\n", routes->dicom()->address());
  if (routes->vsend() != nullptr) fmt::print("vsend {}\n", routes->vsend()->address());
  static_cast<void>(std::fflush(stdout));
  sleep_unless_stopped(Clock::time_point::max());
  routes.reset();
  registry.close();
}

}  // namespace

void add_serve(Command program) {
  Command command = program.subcommand(
      "serve", "Run the daemon until it is interrupted. It prints its addresses once it is ready.");
  Arguments& arguments = command.runs(run);
  const SiteConfig defaults;
  command.option("--model", "MODEL", arguments.model, "The model to serve.");
  command.option("--config", "FILE", arguments.config,
                 "The site's settings, as in config/site.toml.");
  command.option(
      "--grpc", "HOST:PORT", arguments.grpc,
      fmt::format("Where to listen; by default {}. Port 0 takes a free one.", defaults.grpc));
  command.option(
      "--data-dir", "DIR", arguments.data_dir,
      fmt::format("Where sessions are recorded; by default {}.", defaults.data_dir.string()));
  command.option("--watch", "DIR", arguments.watch,
                 "Take the runs that appear under a scanner's export folder.");
  command.option("--dicom", "HOST:PORT", arguments.dicom, "Take runs by DICOM C-STORE.");
  command.option("--vsend", "HOST:PORT", arguments.vsend, "Take runs by Siemens vsend.");
  add_export_options(command, arguments.exports);
  add_watch_flags(command, arguments.exports);
  command.option("--target", "CLASS", arguments.target,
                 "The class whose probability is the feedback value; by default the decoded one.");
}

}  // namespace boldloop::cli
