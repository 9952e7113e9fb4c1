#include "base/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace boldloop::log {
namespace {

spdlog::logger& logger() {
  static const auto instance = [] {
    auto created = spdlog::stderr_logger_mt("boldloop");
    created->set_pattern("%v");
    return created;
  }();
  return *instance;
}

bool& is_silent() {
  thread_local bool silent = false;
  return silent;
}

}  // namespace

Silence::Silence() { is_silent() = true; }

Silence::~Silence() { is_silent() = false; }

void write(Level level, std::string_view message) {
  if (is_silent()) return;
  switch (level) {
    case Level::info:
      logger().info("{}", message);
      break;
    case Level::warning:
      logger().warn("warning: {}", message);
      break;
    case Level::error:
      logger().error("error: {}", message);
      break;
  }
}

void show_timestamps() { logger().set_pattern("%Y-%m-%d %H:%M:%S.%e %v"); }

}  // namespace boldloop::log
