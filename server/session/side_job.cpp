#include "session/side_job.hpp"

#include <csignal>

#include "base/conflict.hpp"
#include "base/text.hpp"

namespace boldloop {

std::string SideJob::run(std::vector<std::string> words) {
  words.insert(words.begin(), own_program());
  return at_low_priority([&] { return run_here(words); });
}

std::string SideJob::run_here(const std::vector<std::string>& command) {
  const TemporaryFolder folder;
  ChildProcess child(command, folder / "log");
  const auto watch = [&](const ChildProcess* running) {
    const std::lock_guard lock(mutex_);
    child_ = running;
    if (cancelled_) child.send_signal(SIGKILL);
    return !cancelled_;
  };
  watch(&child);
  std::string output;
  while (const auto line = child.read_line()) output += *line + '\n';
  if (!watch(nullptr)) throw Conflict("the session closed during `{}`.", command[1]);
  const int code = child.wait();
  if (code == 0) return output;
  constexpr std::string_view kMark = "error: ";
  const std::string said = read_file(folder / "log", 16 * kMegabyte);
  const std::size_t error = said.rfind(kMark);
  throw Conflict("`{}` failed: {}", command[1],
                 error == std::string::npos ? fmt::format("it ended with code {}.", code)
                                            : trimmed(said.substr(error + kMark.size())));
}

void SideJob::cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  if (child_ != nullptr) child_->send_signal(SIGKILL);
}

}  // namespace boldloop
