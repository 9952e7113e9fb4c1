#include "store/journal_file.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

#include "store/file_header.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kFrameBytes = 8;

}  // namespace

JournalFile::JournalFile(Path path) : path_(std::move(path)), file_(open_file(path_, "wbx")) {
  write(kJournalHeader.bytes());
}

JournalFile::JournalFile(Path path, std::size_t length)
    : path_(std::move(path)), file_(open_file(path_, "a+b")) {
  std::string rest(std::filesystem::file_size(path_) - length, '\0');
  if (rest.empty()) return;
  if (::pread(fileno(file_.get()), rest.data(), rest.size(), static_cast<off_t>(length)) !=
      std::ssize(rest))
    throw_file_error(path_, "read it");
  write_file_atomically(fmt::format("{}.cut-at-{}", path_.string(), length), rest);
  std::filesystem::resize_file(path_, length);
}

void JournalFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    throw_file_error(path_, "write it");
  }
}

void JournalFile::append(const v1::JournalRecord& record) {
  record.SerializeToString(&buffer_);
  write(to_bytes(buffer_.size()) + to_bytes(crc32_of(buffer_)));
  write(buffer_);
}

void JournalFile::sync() {
  if (std::fflush(file_.get()) != 0 || ::fdatasync(fileno(file_.get())) != 0) {
    throw_file_error(path_, "write it");
  }
}

JournalReader::JournalReader(const Path& path, std::size_t offset) {
  kJournalHeader.require(path);
  file_ = open_file(path, "rb");
  size_ = std::filesystem::file_size(path);
  offset = std::clamp(offset, FileHeader::kBytes, size_);
  unread_ = size_ - offset;
  if (std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET) != 0)
    throw_file_error(path, "read it");
}

std::optional<v1::JournalRecord> JournalReader::next() {
  const auto read = [&](std::string& bytes) {
    return std::fread(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size();
  };
  std::string frame(kFrameBytes, '\0');
  if (unread_ < kFrameBytes || !read(frame)) return std::nullopt;
  const std::size_t length = from_bytes(frame);
  if (length == 0 || length > unread_ - kFrameBytes) return std::nullopt;
  std::string payload(length, '\0');
  v1::JournalRecord record;
  if (!read(payload) || crc32_of(payload) != from_bytes(frame.substr(4)) ||
      !record.ParseFromString(payload)) {
    return std::nullopt;
  }
  unread_ -= kFrameBytes + length;
  return record;
}

}  // namespace boldloop
