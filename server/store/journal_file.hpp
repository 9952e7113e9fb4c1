#pragma once

#include <optional>

#include "base/files.hpp"
#include "boldloop/v1/journal.pb.h"

namespace boldloop {

/// The journal's name in a session's folder.
inline constexpr const char* kJournalFileName = "session.journal";

/// An empty file beside it, from the session's opening until all is written.
inline constexpr const char* kOpenMarkName = "open";

/// Where a folder keeps the model that a journal or a roster names by its hash.
inline Path model_path(const Path& folder, const std::string& hash) {
  return folder / Path(hash + ".model").filename();
}

/// Each record is framed by its length and its CRC-32.
class JournalFile {
 public:
  explicit JournalFile(Path path);
  /// Goes on with an old one after its first `length` bytes. What follows them moves to a file
  /// beside it.
  JournalFile(Path path, std::size_t length);

  void append(const v1::JournalRecord& record);
  /// Waits until all records so far are on disk.
  void sync();

 private:
  void write(std::string_view bytes);

  Path path_;
  File file_;
  std::string buffer_;
};

class JournalReader {
 public:
  /// From the first record, or from an earlier reader's `offset`.
  explicit JournalReader(const Path& path, std::size_t offset = 0);

  /// Nothing at the end, or at the first record that is cut or damaged.
  std::optional<v1::JournalRecord> next();
  /// After the last record: how many bytes follow it.
  [[nodiscard]] std::size_t unread_bytes() const { return unread_; }
  /// Of the next record.
  [[nodiscard]] std::size_t offset() const { return size_ - unread_; }

 private:
  File file_;
  std::size_t size_ = 0;
  std::size_t unread_ = 0;
};

}  // namespace boldloop
