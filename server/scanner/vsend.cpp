#include "scanner/vsend.hpp"

#include <algorithm>
#include <cstring>

#include <sys/socket.h>

#include "base/hash.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kPrefixBytes = 8;

/// Version 4, as x86-64 lays it out.
struct Header {
  std::array<char, 8> magic;
  std::int32_t version;
  std::array<char, 64> series_uid;
  std::array<char, 64> scan_type;
  std::array<char, 16> image_type;
  std::array<char, 256> note;
  std::array<char, 16> data_type;
  std::uint8_t little_endian;
  std::uint8_t mosaic;
  std::array<double, 4> spacing_and_gap_mm;
  std::array<std::int32_t, 3> size;
  std::array<float, 16> voxel_to_ras;
  std::int32_t repetition_time_ms;
  std::int32_t delay_ms;
  std::int32_t volume;
  std::int32_t planned_volumes;
  std::uint8_t motion_corrected;
  std::array<char, 5> motion_order;
  std::array<double, 6> motion;
};
static_assert(sizeof(Header) == 616 && offsetof(Header, size) == 464 &&
              offsetof(Header, motion_corrected) == 556);

template <std::size_t kLength>
std::string_view text_of(const std::array<char, kLength>& field) {
  return {field.data(), ::strnlen(field.data(), kLength)};
}

bool has_magic(std::string_view bytes) {
  return bytes.starts_with("ERTI") || bytes.starts_with("SIMU");
}

/// Grows with what arrives, so that a header alone cannot claim memory.
std::string receive(int socket, std::size_t count) {
  constexpr std::size_t kChunk = std::size_t{1} << 20U;
  std::string bytes;
  while (bytes.size() < count) {
    const std::size_t have = bytes.size();
    bytes.resize(std::min(count, have + kChunk));
    const auto got = ::recv(socket, &bytes[have], bytes.size() - have, MSG_WAITALL);
    bytes.resize(have + std::max<ssize_t>(got, 0));
    if (got <= 0) break;
  }
  return bytes;
}

std::string receive_all(int socket, std::size_t count) {
  std::string bytes = receive(socket, count);
  if (bytes.size() < count) throw Error("vsend messages that break off.");
  return bytes;
}

Header read_header(int socket, std::string start) {
  if (!has_magic(start)) start = receive_all(socket, kPrefixBytes);
  if (!has_magic(start)) throw Error("connections to the vsend port that are not vsend.");
  start += receive_all(socket, sizeof(Header) - start.size());
  Header header{};
  std::memcpy(&header, start.data(), sizeof header);
  if (header.version != 4 || text_of(header.data_type) != "int16_t" ||
      text_of(header.image_type).starts_with("2D")) {
    throw Error(
        "vsend messages that are not version 4 with whole int16_t volumes. Set the sender to "
        "those.");
  }
  return header;
}

ScannerFile read_volume(int socket, const Header& header) {
  Grid grid{.size = header.size};
  grid.index_to_world.affine() =
      Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(header.voxel_to_ras.data()).cast<double>();
  about("vsend", [&] { grid.validate(); });
  const int slices = grid.size[2];
  const int across = header.mosaic != 0 ? tiles_across(slices) : 1;
  grid.size[2] = 1;
  std::string pixels =
      receive_all(socket, 2 * grid.voxel_count() * (header.mosaic != 0 ? across * across : slices));
  for (std::size_t i = 0; header.little_endian == 0 && i < pixels.size(); i += 2)
    std::swap(pixels[i], pixels[i + 1]);

  const Slice first{.count = static_cast<std::uint32_t>(header.volume),
                    .grid = grid,
                    .pixels = {.encoding = {.type = Encoding::Type::int16}}};
  return {
      .series = {.key = hash_hex(text_of(header.series_uid)),
                 .repetition_time_s = header.repetition_time_ms / 1000.0,
                 .slices_per_volume = slices,
                 .planned_volumes = static_cast<std::uint32_t>(std::max(header.planned_volumes, 0)),
                 .doubt = header.planned_volumes == 1 || text_of(header.image_type) == "3D"
                              ? "a single volume"
                              : ""},
      .slices = cut_tiles(pixels, across, slices, first)};
}

}  // namespace

void serve_vsend(int socket, Intake& intake) {
  try {
    for (auto start = receive(socket, kPrefixBytes); !start.empty();
         start = receive(socket, kPrefixBytes)) {
      const Header header = read_header(socket, start);
      ScannerFile volume = read_volume(socket, header);
      if (header.motion_corrected != 0) {
        intake.skip(volume.series.name() +
                    ": motion-corrected copies. Send the uncorrected volumes too.");
      } else {
        intake.add(std::move(volume));
      }
    }
  } catch (const Error& reason) {
    intake.skip(reason.what());
  }
}

}  // namespace boldloop
