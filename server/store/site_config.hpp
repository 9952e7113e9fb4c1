#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "scanner/export_options.hpp"
#include "store/output_settings.hpp"

namespace boldloop {

inline constexpr const char* kDefaultGrpcAddress = "127.0.0.1:50051";

inline constexpr const char* kDefaultHttpAddress = "127.0.0.1:8750";

/// The daemon's settings; config/site.toml explains each.
struct SiteConfig {
  std::string grpc = kDefaultGrpcAddress;
  /// If empty: the default beside the default `grpc`, and else a free port.
  std::string http;
  Path credentials;
  std::vector<std::string> peers;
  Path data_dir = "boldloop-data";
  Path model;
  Path study;
  std::string target;
  /// For a `model`. A study names its own.
  std::vector<Output> outputs;
  Path watch;
  std::string dicom;
  std::string vsend;
  ExportOptions exports;
  bool logs_json = false;
  double sender_timeout_s = 120;
  double session_timeout_s = 3600;
};

/// Refuses unknown keys. Relative paths count from the file's folder.
SiteConfig read_site_config(const Path& path);

}  // namespace boldloop
