#include "store/site_config.hpp"

#include "store/toml_node.hpp"

namespace boldloop {

SiteConfig read_site_config(const Path& path) {
  const TomlNode file = TomlNode::parse(read_file(path, kMegabyte), path);
  file.expect({"credentials", "peers", "data_dir", "dicom", "echo", "export_timeout_s", "grpc",
               "http", "log_format", "model", "outputs", "sender_timeout_s", "session_timeout_s",
               "settle_s", "study", "target", "vsend", "watch"});
  const auto read_seconds = [&](const char* key, double& seconds) {
    seconds = file[key].number(0.001, 7 * 24 * 3600, seconds);
  };
  SiteConfig config;
  config.grpc = file["grpc"].text(config.grpc);
  config.http = file["http"].text("");
  config.credentials = file["credentials"].path();
  for (const TomlNode& peer : file["peers"].items()) config.peers.push_back(peer.text());
  config.data_dir = file["data_dir"].path(config.data_dir);
  config.model = file["model"].path();
  config.study = file["study"].path();
  config.target = file["target"].text("");
  config.outputs = read_outputs(file["outputs"]);
  config.watch = file["watch"].path();
  config.dicom = file["dicom"].text("");
  config.vsend = file["vsend"].text("");
  config.logs_json = file["log_format"].choice({"text", "json"}, 0) == 1;
  config.exports.echo = file["echo"].whole_number(1, 1000, config.exports.echo);
  read_seconds("export_timeout_s", config.exports.timeout_s);
  read_seconds("settle_s", config.exports.settle_s);
  read_seconds("sender_timeout_s", config.sender_timeout_s);
  read_seconds("session_timeout_s", config.session_timeout_s);
  return config;
}

}  // namespace boldloop
