#include "base/stop_signal.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

namespace boldloop {
namespace {

std::atomic<bool> stop_requested = false;  // NOLINT(*-non-const-global-variables): for the handler.

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

bool sleep_unless_stopped(Clock::time_point deadline) {
  while (!stop_requested && Clock::now() < deadline) {
    std::this_thread::sleep_until(std::min(deadline, Clock::now() + std::chrono::milliseconds(50)));
  }
  return !stop_requested;
}

}  // namespace boldloop
