// Loaded into the daemon with LD_PRELOAD, to stand for a bad disk and for a power cut.

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include <sys/syscall.h>
#include <unistd.h>

/// Takes SYNC_S seconds. Then it writes the file's length to FILE.synced, so that a test can cut
/// off what a power cut would have lost.
extern "C" int fdatasync(int fildes) {
  const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fildes));
  const auto length = std::filesystem::file_size(path);
  const char* const delay_s = std::getenv("SYNC_S");  // NOLINT(*-mt-unsafe): nobody sets it.
  std::this_thread::sleep_for(std::chrono::duration<double>(std::stod(delay_s)));
  std::ofstream(path.string() + ".synced", std::ios::app) << length << '\n';
  return static_cast<int>(::syscall(SYS_fdatasync, fildes));
}
