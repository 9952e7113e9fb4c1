#include "session/journal_writer.hpp"

#include <optional>
#include <vector>

#include "base/log.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kBacklogLimit = 128 * kMegabyte;
constexpr std::size_t kComfortableBacklog = 16 * kMegabyte;
constexpr std::size_t kAcknowledgementsPerSync = 64;

}  // namespace

JournalWriter::JournalWriter(Path folder, std::shared_ptr<const ModelFile> model)
    : folder_(std::move(folder)),
      model_(std::move(model)),
      queue_(kBacklogLimit),
      thread_([this] { run(); }) {}

JournalWriter::~JournalWriter() { finish(); }

void JournalWriter::finish() {
  queue_.close();
  if (thread_.joinable()) thread_.join();
}

void JournalWriter::append(v1::JournalRecord record, std::function<void()> then) {
  const std::size_t bytes = record.volume().voxels().size();
  Entry entry{std::move(record), std::move(then)};
  if (failure().empty() && queue_.push(entry, bytes, Clock::now())) return;
  fail(fmt::format("{}: the disk is {} MB behind the scanner.", folder_.string(),
                   kBacklogLimit / kMegabyte));
  if (entry.then) entry.then();
}

void JournalWriter::wait_for_room(Clock::time_point deadline) {
  queue_.wait_until_below(kComfortableBacklog, deadline);
}

std::string JournalWriter::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void JournalWriter::fail(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty()) return;
  failure_ = reason;
  log::error("{} The rest of this session is decoded but not recorded.", reason);
}

void JournalWriter::run() {
  std::optional<JournalFile> file;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      file.reset();
      fail(error.what());
    }
  };
  attempt([&] {
    namespace fs = std::filesystem;
    fs::create_directories(folder_);
    fs::permissions(folder_, fs::perms::owner_all);
    file.emplace(folder_ / kJournalFileName);
    write_file_atomically(folder_ / (model_->hash + ".model"), model_->bytes);
    sync_to_disk(fs::absolute(folder_).parent_path());
  });

  std::vector<std::function<void()>> waiting;
  while (auto entry = queue_.pop()) {
    if (file) attempt([&] { file->append(entry->record); });
    if (entry->then) waiting.push_back(std::move(entry->then));
    if (waiting.empty() || (!queue_.empty() && waiting.size() < kAcknowledgementsPerSync)) continue;
    if (file) attempt([&] { file->sync(); });
    for (const auto& then : waiting) then();
    waiting.clear();
  }
  if (file) attempt([&] { file->sync(); });
}

}  // namespace boldloop
