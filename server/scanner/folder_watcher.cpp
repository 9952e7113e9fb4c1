#include "scanner/folder_watcher.hpp"

#include <algorithm>
#include <utility>

namespace boldloop {

FolderWatcher::FolderWatcher(const Path& folder, const ExportOptions& options, Intake& intake,
                             std::optional<std::int64_t> since_unix_ns,
                             FileGate::SeriesFilter wants_old)
    : use_events_(!options.poll),
      lister_(folder, since_unix_ns),
      gate_(options, intake, std::move(wants_old)) {
  std::error_code failure;
  if (const std::filesystem::directory_iterator trial(folder, failure); failure) {
    throw Error("{}: cannot watch it: {}. Give the folder that the scanner exports to.",
                folder.string(), failure.message());
  }
  news_ = lister_.look();
  for (const Path& found : std::exchange(news_.folders, {})) {
    if (use_events_) events_.watch(found);
  }
  listing_ = std::jthread([this](const std::stop_token& stop) { keep_listing(stop); });
  reading_ = std::jthread([this](const std::stop_token& stop) { keep_reading(stop); });
}

void FolderWatcher::keep_listing(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const auto next = Clock::now() + kPollInterval;
    const bool was_reachable = lister_.is_reachable();
    const FolderLister::News found = lister_.look();
    if (was_reachable && !lister_.is_reachable())
      log::alarm("the export folder is gone. Check the share.");
    if (!was_reachable && lister_.is_reachable()) log::info("the export folder is back");
    {
      const std::lock_guard lock(mutex_);
      std::ranges::copy(found.files, std::back_inserter(news_.files));
      std::ranges::copy(found.folders, std::back_inserter(news_.folders));
    }
    if (!found.files.empty() || !found.folders.empty()) events_.wake();
    std::this_thread::sleep_until(next);
  }
}

void FolderWatcher::keep_reading(const std::stop_token& stop) {
  using News = FileGate::News;
  while (!stop.stop_requested()) {
    events_.wait(std::chrono::milliseconds(10));
    FolderLister::News found;
    {
      const std::lock_guard lock(mutex_);
      std::swap(found, news_);
    }
    for (const Path& folder : found.folders) {
      if (use_events_) events_.watch(folder);
    }
    // In the order in which they came, or an old series could take over from the run.
    for (const Path& file : found.backlog) gate_.take_old(file, Clock::now());
    const auto now = Clock::now();
    for (const Path& file : found.files) gate_.notice(file, News::listed, now);
    for (const auto& event : events_.take())
      gate_.notice(event.path, event.finished ? News::finished : News::being_written, now);
    gate_.examine(now);
  }
}

}  // namespace boldloop
