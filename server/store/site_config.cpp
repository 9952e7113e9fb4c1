#include "store/site_config.hpp"

#include <toml++/toml.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace boldloop {
namespace {

std::string text_of(const toml::node& node) {
  const auto text = node.value<std::string>();
  if (!text) throw Error("it must be text in quotes.");
  return *text;
}

double seconds_of(const toml::node& node) {
  constexpr double kLongestS = 7 * 24 * 3600;
  const double seconds = node.value_or(0.0);
  if (seconds > 0 && seconds <= kLongestS) return seconds;
  throw Error("it must be a number of seconds above 0 and up to {}.", kLongestS);
}

void set(SiteConfig& config, const std::string& key, const toml::node& node, const Path& folder) {
  if (key == "grpc") {
    config.grpc = text_of(node);
  } else if (key == "data_dir") {
    config.data_dir = folder / text_of(node);
  } else if (key == "model") {
    config.model = folder / text_of(node);
  } else if (key == "target") {
    config.target = text_of(node);
  } else if (key == "sender_timeout_s") {
    config.sender_timeout_s = seconds_of(node);
  } else if (key == "session_timeout_s") {
    config.session_timeout_s = seconds_of(node);
  } else {
    throw Error(
        "no such setting. The settings are grpc, data_dir, model, target, "
        "sender_timeout_s and session_timeout_s.");
  }
}

}  // namespace

SiteConfig read_site_config(const Path& path) {
  toml::table table;
  try {
    table = toml::parse(read_file(path, kMegabyte));
  } catch (const toml::parse_error& error) {
    throw Error("{}, line {}: not valid TOML: {}.", path.string(), error.source().begin.line,
                error.description());
  }
  SiteConfig config;
  for (const auto& entry : table) {
    about(fmt::format("{}, line {}, {}", path.string(), entry.first.source().begin.line,
                      entry.first.str()),
          [&] { set(config, folded(entry.first.str()), entry.second, path.parent_path()); });
  }
  return config;
}

}  // namespace boldloop
