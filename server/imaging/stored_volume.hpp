#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "imaging/image.hpp"

namespace boldloop {

/// How voxels are stored: little-endian numbers, whose intensity is slope * stored + intercept.
struct Encoding {
  enum class Type : std::uint8_t { int16, uint16, float32 };

  Type type = Type::float32;
  float slope = 1;
  float intercept = 0;

  bool operator==(const Encoding&) const = default;
  [[nodiscard]] std::size_t voxel_bytes() const { return type == Type::float32 ? 4 : 2; }
  /// Throws unless `byte_count` bytes in this encoding make one volume on `grid`.
  void validate(const Grid& grid, std::size_t byte_count) const;
  [[nodiscard]] Image decode(const Grid& grid, std::string_view bytes) const;
};

/// A volume as the scanner stored it. Files, the wire and the journal all carry this form, so that
/// every route decodes the very same numbers.
struct StoredVolume {
  Encoding encoding;
  std::string bytes;

  static StoredVolume as_float32(const Image& image);
  /// Rounds to whole numbers, as scanners do.
  static StoredVolume as_int16(const Image& image);
  [[nodiscard]] Image decode(const Grid& grid) const { return encoding.decode(grid, bytes); }
};

}  // namespace boldloop
