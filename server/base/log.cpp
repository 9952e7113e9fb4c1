#include "base/log.hpp"

#include <algorithm>
#include <mutex>

#include <nlohmann/json.hpp>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace boldloop::log {
namespace {

struct Destination {
  std::mutex mutex;
  spdlog::logger direct{"", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  std::shared_ptr<spdlog::details::thread_pool> thread;
  std::shared_ptr<spdlog::async_logger> queued;
  Format format = Format::text;

  Destination() { direct.set_pattern("%v"); }
};

Destination& destination() {
  static Destination instance;
  return instance;
}

bool& is_silent() {
  thread_local bool silent = false;
  return silent;
}

std::string as_text(Level level, const Subject& subject, std::string_view message) {
  constexpr std::array kPrefixes{"", "warning: ", "error: ", "error: "};
  std::string about = subject.run;
  if (!subject.session.empty())
    about = fmt::format("session {}{}{}", subject.session, about.empty() ? "" : ", run ", about);
  std::string line(message);
  if (level == Level::alarm) {  // A client may have written it.
    std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  }
  if (subject.volume) about += fmt::format(", volume {}", *subject.volume);
  return fmt::format("{}{}{}{}{}", kPrefixes[static_cast<int>(level)], about,
                     about.empty() ? "" : ": ", level == Level::alarm ? "ALARM: " : "", line);
}

/// Without the opening brace, since the time comes first.
std::string as_json_fields(Level level, const Subject& subject, std::string_view message) {
  constexpr std::array kNames{"info", "warning", "error", "alarm"};
  nlohmann::ordered_json line{{"level", kNames[static_cast<int>(level)]}};
  if (!subject.session.empty()) line["session"] = subject.session;
  if (!subject.run.empty()) line["run"] = subject.run;
  if (subject.volume) line["volume"] = *subject.volume;
  line["message"] = message;
  return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).substr(1);
}

}  // namespace

Silence::Silence() { is_silent() = true; }

Silence::~Silence() { is_silent() = false; }

void write(Level level, const Subject& subject, std::string_view message) {
  if (is_silent()) return;
  Destination& to = destination();
  const std::lock_guard lock(to.mutex);
  (to.queued ? *to.queued : to.direct)
      .info((to.format == Format::json ? as_json_fields : as_text)(level, subject, message));
}

DaemonLog::DaemonLog(Format format) {
  constexpr std::size_t kWaitingLines = 8192;
  Destination& to = destination();
  const std::lock_guard lock(to.mutex);
  to.format = format;
  to.thread = std::make_shared<spdlog::details::thread_pool>(kWaitingLines, 1);
  to.queued = std::make_shared<spdlog::async_logger>(
      "", std::make_shared<spdlog::sinks::stderr_sink_mt>(), to.thread,
      spdlog::async_overflow_policy::overrun_oldest);
  to.queued->set_pattern(format == Format::json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%e%z",%v)"
                                                : "%Y-%m-%d %H:%M:%S.%e %v");
}

DaemonLog::~DaemonLog() {
  Destination& to = destination();
  const std::lock_guard lock(to.mutex);
  to.format = Format::text;
  to.thread.reset();  // Writes what waits.
  to.queued.reset();
}

}  // namespace boldloop::log
