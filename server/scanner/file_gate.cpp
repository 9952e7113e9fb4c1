#include "scanner/file_gate.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "scanner/file_reader.hpp"

namespace boldloop {
namespace {

using std::chrono::milliseconds;

/// For a file that is not whole yet; a share may change one without changing its size or time.
constexpr milliseconds kLookAgain{10};
constexpr milliseconds kReadAgain{200};
/// For one that is done, or has been stuck for long.
constexpr milliseconds kLookSeldom{500};
constexpr Seconds kStuckAfter{5};
constexpr Seconds kForgetAfter{60};
constexpr std::size_t kRememberedSeries = 64;

std::vector<std::int64_t> stamp_of(const Path& leading) {
  std::vector<std::int64_t> stamp;
  for (const Path& path : files_of(leading)) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) break;
    stamp.insert(stamp.end(), {static_cast<std::int64_t>(status.st_ino), status.st_size,
                               status.st_mtim.tv_sec, status.st_mtim.tv_nsec});
  }
  return stamp;
}

/// If a pair is being overwritten, one half is still the last run's.
bool has_halves_of_different_age(const Path& leading) {
  const std::vector<Path> files = files_of(leading);
  if (files.size() == 1) return false;
  const std::chrono::nanoseconds apart(changed_unix_ns(files.front()) -
                                       changed_unix_ns(files.back()));
  return std::chrono::abs(apart) > milliseconds(500);
}

bool is_blank(const ScannerFile& file) {
  return file.slices.size() > 1 && std::ranges::all_of(file.slices, [](const Slice& slice) {
           return zero_tail(slice.pixels.bytes) == slice.pixels.bytes.size();
         });
}

}  // namespace

void FileGate::notice(const Path& path, News news, Clock::time_point now) {
  if (has_temporary_name(path)) return;
  const Path leading = leading_file(path);
  Candidate& candidate =
      candidates_.try_emplace(leading, Candidate{.last_change = now}).first->second;
  if (news == News::being_written) candidate.open.insert(path);
  if (news == News::finished) {
    candidate.open.erase(path);
    candidate.closed = true;
  }
  if (news != News::listed) {
    candidate.last_change = now;
    candidate.is_old = false;
  }
  if (news == News::being_written && candidate.done) candidate.stamp.clear();  // Times are coarse.
  candidate.next_look = candidate.next_read = now;
}

void FileGate::take_old(const Path& path, Clock::time_point now) {
  notice(path, News::listed, now);
  const auto found = candidates_.find(leading_file(path));
  if (found == candidates_.end()) return;
  found->second.is_old = true;
  if (!look(found->first, found->second, now)) candidates_.erase(found);
}

void FileGate::examine(Clock::time_point now) {
  for (auto entry = candidates_.begin(); entry != candidates_.end();) {
    const bool keep = now < entry->second.next_look || look(entry->first, entry->second, now);
    entry = keep ? std::next(entry) : candidates_.erase(entry);
  }
}

bool FileGate::look(const Path& path, Candidate& candidate, Clock::time_point now) {
  Stamp stamp = stamp_of(path);
  if (stamp.empty()) return false;
  if (stamp != candidate.stamp) {
    // It was not whole after all, so its tail was not a usual one.
    if (candidate.done && candidate.taught) usual_tails_.clear();
    if (!candidate.stamp.empty()) candidate.is_old = false;
    candidate.stamp = std::move(stamp);
    candidate.last_change = candidate.next_read = now;
    candidate.done = false;
  }
  const Seconds unchanged = now - candidate.last_change;
  if (unchanged > kForgetAfter / 2) candidate.open.clear();  // The close was missed.
  if (!candidate.done && candidate.open.empty() && now >= candidate.next_read)
    read(path, candidate, now);

  const bool stuck = !candidate.done && unchanged > kStuckAfter + settle_;
  // A REC or image file whose partner has come since is that one's business.
  if (stuck && leading_file(path) != path) return false;
  if (stuck && !candidate.problem.empty()) {
    intake_->skip(fmt::format("the file with inode {} and {} bytes: {}", candidate.stamp[0],
                              candidate.stamp[1], candidate.problem));
  }
  candidate.next_look = now + (candidate.done || stuck ? kLookSeldom : kLookAgain);
  return unchanged < kForgetAfter + settle_;
}

bool FileGate::may_be_unfilled(const ScannerFile& file, const Candidate& candidate) const {
  constexpr std::size_t kMarginBytes = 256;
  const auto usual = usual_tails_.find(file.series.key);
  if (usual != usual_tails_.end())
    return file.zero_tail_bytes > usual->second * 5 / 4 + kMarginBytes;
  // Of a series' first file we know only whether its writer has closed it.
  return file.zero_tail_bytes > kMarginBytes + (candidate.closed ? candidate.stamp[1] / 100 : 0);
}

void FileGate::read(const Path& path, Candidate& candidate, Clock::time_point now) {
  candidate.next_read = now + kReadAgain;
  candidate.problem.clear();
  try {
    ScannerFile file = read_scanner_file(path);
    if (is_blank(file)) throw Error("its pixels are all zero.");
    const bool unusual = may_be_unfilled(file, candidate);
    if ((unusual || has_halves_of_different_age(path)) && now - candidate.last_change < settle_)
      return;
    if (usual_tails_.size() > kRememberedSeries) usual_tails_.clear();
    std::size_t& usual = usual_tails_[file.series.key];
    usual = std::max(usual, file.zero_tail_bytes);
    candidate.taught = unusual;
    if (!candidate.is_old || !wants_old_ || wants_old_(file.series)) intake_->add(std::move(file));
    candidate.done = true;
  } catch (const Unusable& reason) {
    intake_->skip(reason.what());
    candidate.done = true;
  } catch (const std::exception& reason) {
    candidate.problem =
        dynamic_cast<const Error*>(&reason) != nullptr ? reason.what() : "it cannot be read.";
  }
}

}  // namespace boldloop
