#include "base/files.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <unistd.h>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace boldloop {

namespace fs = std::filesystem;

void throw_file_error(const Path& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw Error("{}: cannot {}: {}.", path.string(), action, reason);
}

File open_file(const Path& path, const char* mode) {
  File file(std::fopen(path.c_str(), fmt::format("{}e", mode).c_str()));
  if (!file) throw_file_error(path, "open it");
  return file;
}

void require_file(const Path& path) {
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  if (!fs::status_known(status)) {
    throw Error("{}: cannot open it: {}. Check the path, and the permissions of its folders.",
                path.string(), failure.message());
  }
  if (!fs::exists(status)) throw Error("{}: no such file. Check the path.", path.string());
  if (!fs::is_regular_file(status)) {
    throw Error("{}: not a regular file. Give the path of the file itself.", path.string());
  }
}

std::string read_file(const Path& path, std::size_t limit_bytes) {
  require_file(path);
  const std::size_t size = fs::file_size(path);
  if (size > limit_bytes) {
    throw Error("{}: larger than the limit of {} MB for this kind of file. Check the path.",
                path.string(), limit_bytes / kMegabyte);
  }
  std::string content(size, '\0');
  if (std::fread(content.data(), 1, size, open_file(path, "rb").get()) != size) {
    throw_file_error(path, "read it");
  }
  return content;
}

void sync_to_disk(const Path& path) {
  if (::fsync(fileno(open_file(path, "r").get())) != 0) throw_file_error(path, "write it to disk");
}

AtomicFile::AtomicFile(Path target)
    : target_(std::move(target)),
      temporary_(target_.parent_path() / fmt::format(".boldloop-{}.part", random_suffix())) {
  if (!File(std::fopen(temporary_.c_str(), "wxe"))) throw_file_error(target_, "create it");
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void AtomicFile::commit() {
  sync_to_disk(temporary_);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw_file_error(target_, "write it");
  sync_to_disk(fs::absolute(target_).parent_path());
}

void AtomicFile::commit(std::string_view content) {
  const File file = open_file(temporary_, "wb");
  if (std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0) {
    throw_file_error(target_, "write it");
  }
  commit();
}

void write_file_atomically(const Path& path, std::string_view content) {
  AtomicFile(path).commit(content);
}

void write_file_in_folders(const Path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  write_file_atomically(path, content);
}

void make_private_folder(const Path& folder) {
  std::error_code failure;
  if (fs::create_directories(folder, failure)) fs::permissions(folder, fs::perms::owner_all);
  if (failure) throw Error("{}: cannot create it: {}.", folder.string(), failure.message());
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "boldloop-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw_file_error(pattern, "create it");
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace boldloop
