#include <csignal>

#include "base/allocator.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop_signal.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "net/grpc_server.hpp"
#include "net/http_server.hpp"
#include "net/outputs.hpp"
#include "net/scanner_routes.hpp"

namespace boldloop::cli {
namespace {

struct Arguments {
  Path config;
  Path model;
  Path study;
  std::string grpc;
  std::string http;
  Path credentials;
  std::vector<std::string> peers;
  Path data_dir;
  std::string target;
  Path watch;
  std::string dicom;
  std::string vsend;
  /// An echo of 0 stands for "not given".
  ExportOptions exports{.echo = 0};
};

SiteConfig site_from(const Arguments& arguments) {
  SiteConfig site = arguments.config.empty() ? SiteConfig() : read_site_config(arguments.config);
  if (!arguments.model.empty()) site.model = arguments.model;
  if (!arguments.study.empty()) site.study = arguments.study;
  if (!arguments.grpc.empty()) site.grpc = arguments.grpc;
  if (!arguments.credentials.empty()) site.credentials = arguments.credentials;
  if (!arguments.peers.empty()) site.peers = arguments.peers;
  if (!arguments.http.empty()) site.http = arguments.http;
  // A second daemon must neither fail on the first one's port nor take it.
  if (site.http.empty())
    site.http = site.grpc == kDefaultGrpcAddress ? kDefaultHttpAddress : "127.0.0.1:0";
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
  return site;
}

std::shared_ptr<Study> open_study(const SiteConfig& site) {
  if (!site.model.empty() || !site.target.empty()) {
    throw Error("a study names its own models and classes, so it takes no --model or --target.");
  }
  return std::make_shared<Study>(open_study_file(site.study), site.data_dir);
}

SessionSettings settings_from(const SiteConfig& site) {
  if (!site.study.empty()) return {.site = site, .study = open_study(site)};
  if (site.model.empty() && !site.target.empty()) throw Error("--target needs --model.");
  if (site.model.empty()) return {.site = site};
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
  try {
    make_private_folder(folder);
  } catch (const Error& error) {
    throw Error("{} Give another --data-dir.", error.what());
  }
  const AtomicFile trial(folder / "session");
}

void log_what_is_served(const SessionSettings& settings, const std::string& address) {
  if (settings.study) {
    log::info("serving the study {:?}{} on {}", settings.study_settings().name(),
              settings.study->folder.is_blinded() ? ", blinded," : "", address);
  } else if (settings.model) {
    log::info("serving {} ({}) on {}", settings.site.model.string(),
              listed(settings.model->model->classes), address);
  } else {
    log::warning("there is no --model and no --study, so runs sent to {} are only recorded.",
                 address);
  }
}

void run(const Arguments& arguments) {
  tune_allocator();
  const SessionSettings settings = settings_from(site_from(arguments));
  prepare_data_dir(settings.site.data_dir);
  catch_stop_signals();
  // Neither a closed log pipe nor a file size limit may end a session.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));

  const auto credentials = settings.site.credentials.empty()
                               ? nullptr
                               : std::make_unique<Credentials>(settings.site.credentials);
  Registry registry(settings);
  const GrpcServer server(settings.site.grpc, registry, credentials.get());
  const HttpServer web(settings.site.http, registry, credentials.get());
  const Outputs outputs(registry);
  auto routes = std::make_unique<ScannerRoutes>(registry);

  log::show_timestamps();
  log_what_is_served(settings, server.address());
  if (!settings.site.http.ends_with(":0"))
    log::info("the dashboard is at {1}://{0}/, and the participant's display at {1}://{0}/display",
              web.address(), credentials ? "https" : "http");
  fmt::print("grpc {}\n", server.address());
  if (routes->dicom() != nullptr) fmt::print("dicom {}\n", routes->dicom()->address());
  if (routes->vsend() != nullptr) fmt::print("vsend {}\n", routes->vsend()->address());
  fmt::print("http {}\n", web.address());
  if (outputs.pyneal() != nullptr) fmt::print("pyneal {}\n", outputs.pyneal()->address());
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
  command.option("--model", "MODEL", arguments.model, "The model that decodes every run.");
  command.option("--study", "FILE", arguments.study, "Or a study file, as in config/.");
  command.option("--config", "FILE", arguments.config,
                 "The site's settings, as in config/site.toml.");
  command.option(
      "--grpc", "HOST:PORT", arguments.grpc,
      fmt::format("Where to listen; by default {}. Port 0 takes a free one.", defaults.grpc));
  command.option("--http", "HOST:PORT", arguments.http,
                 fmt::format("For the dashboard, the display and JSON; by default {}, or a free "
                             "port with another --grpc.",
                             kDefaultHttpAddress));
  command.option(
      "--data-dir", "DIR", arguments.data_dir,
      fmt::format("Where sessions are recorded; by default {}.", defaults.data_dir.string()));
  command.option("--credentials", "DIR", arguments.credentials,
                 "From `boldloop credentials`. gRPC and HTTP then need TLS and a token, as they "
                 "must beyond loopback.");
  command
      .option(
          "--peers", "IP,IP", arguments.peers,
          "The machines that may use --dicom, --vsend and Pyneal's port; required beyond loopback.")
      .comma_separated();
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
