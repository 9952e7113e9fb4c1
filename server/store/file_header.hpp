#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace boldloop {

/// Little-endian.
std::string to_bytes(std::uint32_t number);
std::uint32_t from_bytes(std::string_view bytes);

std::uint32_t crc32_of(std::string_view bytes);

/// The first bytes of our own files: eight that name the kind, then the format version.
struct FileHeader {
  static constexpr std::size_t kBytes = 12;

  std::string_view kind;
  std::string_view magic;
  std::uint32_t version = 0;

  [[nodiscard]] std::string bytes() const { return std::string(magic) + to_bytes(version); }
  [[nodiscard]] bool starts(const Path& path) const;
  /// Throws unless the file is of this kind, in this version or an earlier one.
  void require(const Path& path) const;

  /// A whole file: this header, the BLAKE2b-256 of `body` in hexadecimal, and `body`.
  [[nodiscard]] std::string wrap(const std::string& body) const;
  /// The body, unless the file is damaged, of another kind or of a later version.
  [[nodiscard]] std::optional<std::string_view> unwrap(std::string_view file) const;
};

inline constexpr FileHeader kModelHeader{.kind = "model", .magic = "BLMODEL\n", .version = 3};
inline constexpr FileHeader kJournalHeader{.kind = "journal", .magic = "BLJOURN\n", .version = 2};
inline constexpr FileHeader kAllocationHeader{
    .kind = "allocation", .magic = "BLALLOC\n", .version = 1};
inline constexpr FileHeader kParticipantHeader{
    .kind = "participant", .magic = "BLPARTI\n", .version = 1};

}  // namespace boldloop
