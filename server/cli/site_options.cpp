#include "cli/site_options.hpp"

#include "base/error.hpp"
#include "cli/shared_options.hpp"

namespace boldloop::cli {
namespace {

std::vector<Output> parse_outputs(const std::vector<std::string>& words) {
  std::vector<Output> outputs;
  for (const std::string& typed : words) {
    const Output output = about("--output", [&] { return parse_output(typed); });
    if (std::ranges::count(outputs, output.kind, &Output::kind) > 0)
      throw Error("--output names {} twice.", output.name);
    outputs.push_back(output);
  }
  return outputs;
}

}  // namespace

void add_site_options(Command command, SiteOptions& arguments) {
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
  command
      .option("--output", "NAME[=HOST:PORT]", arguments.outputs,
              "With --model: also send the feedback to another tool's script. 3dsvm, afni, "
              "opennft, pyopennft or pyneal.")
      .comma_separated();
  command
      .option("--log-format", "FORMAT", arguments.log_format,
              "text, or json for one object a line.")
      .one_of({"text", "json"});
}

SiteConfig site_from(const SiteOptions& arguments) {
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
  if (!arguments.outputs.empty()) site.outputs = parse_outputs(arguments.outputs);
  if (!arguments.watch.empty()) site.watch = arguments.watch;
  if (!arguments.dicom.empty()) site.dicom = arguments.dicom;
  if (!arguments.vsend.empty()) site.vsend = arguments.vsend;
  if (!arguments.log_format.empty()) site.logs_json = arguments.log_format == "json";
  const ExportOptions& given = arguments.exports;
  if (given.echo > 0) site.exports.echo = given.echo;
  site.exports.repetition_time_s = given.repetition_time_s;
  site.exports.poll = given.poll;
  site.exports.any_series = given.any_series;
  if (!site.study.empty() && (!site.model.empty() || !site.target.empty()))
    throw Error("a study names its own models and classes, so it takes no --model or --target.");
  if (site.model.empty() && !site.target.empty()) throw Error("--target needs --model.");
  if (site.model.empty() && !site.outputs.empty())
    throw Error(
        "--output and a site's [outputs] need --model. A study names its outputs in its own file.");
  return site;
}

}  // namespace boldloop::cli
