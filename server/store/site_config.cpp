#include "store/site_config.hpp"

#include <functional>
#include <map>
#include <ranges>
#include <vector>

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

int echo_of(const toml::node& node) {
  const int echo = node.value_or(0);
  if (echo < 1) throw Error("it must be a whole number from 1.");
  return echo;
}

void set(SiteConfig& config, const std::string& key, const toml::node& node, const Path& folder) {
  const std::map<std::string, std::function<void()>> setters{
      {"data_dir", [&] { config.data_dir = folder / text_of(node); }},
      {"dicom", [&] { config.dicom = text_of(node); }},
      {"echo", [&] { config.exports.echo = echo_of(node); }},
      {"export_timeout_s", [&] { config.exports.timeout_s = seconds_of(node); }},
      {"grpc", [&] { config.grpc = text_of(node); }},
      {"model", [&] { config.model = folder / text_of(node); }},
      {"sender_timeout_s", [&] { config.sender_timeout_s = seconds_of(node); }},
      {"session_timeout_s", [&] { config.session_timeout_s = seconds_of(node); }},
      {"settle_s", [&] { config.exports.settle_s = seconds_of(node); }},
      {"target", [&] { config.target = text_of(node); }},
      {"vsend", [&] { config.vsend = text_of(node); }},
      {"watch", [&] { config.watch = folder / text_of(node); }}};
  if (!setters.contains(key)) {
    const auto names = std::views::keys(setters);
    throw Error("no such setting. The settings are {}.",
                listed(std::vector(names.begin(), names.end())));
  }
  setters.at(key)();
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
