#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace boldloop {

using Path = std::filesystem::path;

inline constexpr std::size_t kMegabyte = std::size_t{1} << 20U;

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// Throws an Error with the system's reason for the call that has just failed.
[[noreturn]] void throw_file_error(const Path& path, std::string_view action);

/// `mode` as for fopen.
File open_file(const Path& path, const char* mode);

/// Throws unless `path` is an existing, regular file.
void require_file(const Path& path);

/// Refuses a file larger than `limit_bytes` before reading any of it.
std::string read_file(const Path& path, std::size_t limit_bytes);

/// Waits until a file's content, or a folder's list of names, is on disk.
void sync_to_disk(const Path& path);

/// A file that appears whole or not at all: write to `temporary()`, then `commit()`.
class AtomicFile {
 public:
  explicit AtomicFile(Path target);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  [[nodiscard]] const Path& temporary() const { return temporary_; }
  void commit();
  /// Writes `content` first.
  void commit(std::string_view content);

 private:
  Path target_;
  Path temporary_;
};

void write_file_atomically(const Path& path, std::string_view content);

/// Also makes the folders above it.
void write_file_in_folders(const Path& path, std::string_view content);

/// Makes it, if need be, for its owner alone.
void make_private_folder(const Path& folder);

/// A private, empty folder that is removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace boldloop
