#include "scanner/folder_lister.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include <dirent.h>
#include <sys/stat.h>

#include "scanner/file_reader.hpp"

namespace boldloop {
namespace {

struct FolderCloser {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

bool is_folder(const Path& parent, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return entry.d_type == DT_DIR;
  std::error_code ignored;
  return std::filesystem::is_directory(
      std::filesystem::symlink_status(parent / entry.d_name, ignored));
}

}  // namespace

FolderLister::News FolderLister::look() {
  News news;
  reachable_ = visit(root_, news);
  if (!std::exchange(first_, false)) return news;
  std::multimap<std::int64_t, Path> by_age;
  std::ranges::sort(news.files);
  for (Path& file : std::exchange(news.files, {})) by_age.emplace(changed_unix_ns(file), file);
  for (auto& [changed, file] : by_age) news.backlog.push_back(std::move(file));
  return news;
}

bool FolderLister::visit(const Path& path, News& news) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return false;
  const auto [found, is_new] = folders_.try_emplace(path, Folder{.device = status.st_dev});
  Folder& folder = found->second;
  if (is_new) news.folders.push_back(path);
  // A share that drops out leaves its empty mount point. Forgetting its files then would make
  // them all look new when it returns.
  if (status.st_dev != folder.device && !folder.entries.empty()) {
    std::error_code ignored;
    if (std::filesystem::is_empty(path, ignored)) return false;
  }
  folder.device = status.st_dev;

  const auto now = Clock::now();
  const std::int64_t modified_ns = status.st_mtim.tv_sec * std::nano::den + status.st_mtim.tv_nsec;
  const bool changed = std::exchange(folder.modified_ns, modified_ns) != modified_ns;
  if (changed && !first_) folder.last_change = now;
  if (changed || now >= folder.next_listing) {
    list(path, folder, news);
    // Shares cache and round a folder's time, so list anyway: with a tenth of our time, or seldom
    // where nothing has happened for long. Right after a change, its time may hide a second one.
    const bool dormant = path != root_ && (folder.last_change == Clock::time_point() ||
                                           now - folder.last_change > std::chrono::minutes(10));
    folder.next_listing = now + (dormant ? std::chrono::seconds(2) : 10 * (Clock::now() - now));
    if (changed && !first_) folder.next_listing = now;
  }
  for (const Path& child : folder.children) visit(child, news);
  return true;
}

void FolderLister::list(const Path& path, Folder& folder, News& news) const {
  const std::unique_ptr<DIR, FolderCloser> stream(::opendir(path.c_str()));
  if (!stream) return;
  std::vector<Path> children;
  const std::uint64_t listing = ++folder.listings;
  errno = 0;
  while (const dirent* entry = ::readdir(stream.get())) {  // NOLINT(*-mt-unsafe): our own stream.
    const std::string_view name = entry->d_name;
    if (name.starts_with('.')) continue;
    const auto [known, is_new] =
        folder.entries.try_emplace(std::hash<std::string_view>()(name) ^ entry->d_ino);
    known->second.listing = listing;
    if (is_new) known->second.is_folder = is_folder(path, *entry);
    if (known->second.is_folder) {
      children.push_back(path / name);
    } else if (is_new &&
               (!first_ || (since_unix_ns_ && changed_unix_ns(path / name) > *since_unix_ns_))) {
      news.files.push_back(path / name);
    }
    errno = 0;
  }
  if (errno != 0) return;
  std::erase_if(folder.entries, [&](const auto& entry) { return entry.second.listing != listing; });
  folder.children = std::move(children);
}

}  // namespace boldloop
