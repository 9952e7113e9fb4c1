#pragma once

#include "cli/command.hpp"
#include "store/site_config.hpp"

namespace boldloop::cli {

/// What `serve` and `doctor` are told. Each part that is given wins over the `config` file's.
struct SiteOptions {
  Path config;
  Path model;
  Path study;
  std::string grpc;
  std::string http;
  Path credentials;
  std::vector<std::string> peers;
  Path data_dir;
  std::string target;
  std::vector<std::string> outputs;
  Path watch;
  std::string dicom;
  std::string vsend;
  std::string log_format;
  /// An echo of 0 stands for "not given".
  ExportOptions exports{.echo = 0};
};

void add_site_options(Command command, SiteOptions& arguments);
SiteConfig site_from(const SiteOptions& arguments);

}  // namespace boldloop::cli
