#include "cli/unfinished_runs.hpp"

#include <algorithm>
#include <utility>

#include "scanner/run_sink.hpp"

namespace boldloop::cli {

std::optional<std::int64_t> UnfinishedRuns::since_unix_ns() const {
  std::optional<std::int64_t> earliest;
  for (const v1::UnfinishedRun& run : listed_.runs()) {
    if (run.first_sent_unix_ns() <= 0) continue;
    const std::int64_t since = run.first_sent_unix_ns() - export_lead_ns(run.repetition_time_s());
    earliest = std::min(earliest.value_or(since), since);
  }
  return earliest;
}

bool UnfinishedRuns::note_files_of(const Series& series) {
  const std::string prefix = series.run_prefix();
  const auto run = std::ranges::find_if(listed_.runs(), [&](const v1::UnfinishedRun& one) {
    return one.key().run().starts_with(prefix);
  });
  if (run == listed_.runs().end()) return false;
  const std::lock_guard lock(mutex_);
  found_.try_emplace(prefix, run->key());
  return true;
}

std::optional<v1::RunKey> UnfinishedRuns::claim(const std::string& run_id) {
  const std::lock_guard lock(mutex_);
  const auto found = found_.find(run_id.substr(0, run_id.rfind('-') + 1));
  return found == found_.end() ? std::nullopt : std::exchange(found->second, std::nullopt);
}

}  // namespace boldloop::cli
