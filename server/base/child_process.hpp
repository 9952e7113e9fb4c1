#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace boldloop {

/// The path of the running program.
Path own_program();

/// Lets all other work go before the calling thread's, and that of the programs which it starts.
void yield_to_live_work();

/// Waits for `work` on such a thread of its own, since a priority cannot be raised again.
template <typename Work>
auto at_low_priority(Work work) {
  return std::async(std::launch::async,
                    [&] {
                      yield_to_live_work();
                      return work();
                    })
      .get();
}

/// A program started without a shell, whose standard output we read. It is killed, if it still
/// runs, with the object or with the thread that started it.
class ChildProcess {
 public:
  /// `command[0]` is the program's path, or its name on the PATH. An empty `error_log` leaves
  /// standard error shared.
  explicit ChildProcess(const std::vector<std::string>& command, const Path& error_log = {});
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// The next line of output without its newline; nothing once the child has closed it.
  std::optional<std::string> read_line();
  void send_signal(int signal) const;
  /// The exit code, or 128 plus the number of the signal that ended it.
  int wait();
  [[nodiscard]] int pid() const { return pid_; }

 private:
  int pid_ = 0;
  std::optional<int> exit_code_;
  File output_;
};

}  // namespace boldloop
