#include "scanner/file_reader.hpp"

#include <algorithm>
#include <array>
#include <ratio>

#include <sys/stat.h>

#include "base/text.hpp"
#include "scanner/dicom/reader.hpp"
#include "scanner/parrec.hpp"
#include "scanner/volume_file.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kTellingBytes = 132;
constexpr std::array<std::pair<const char*, const char*>, 4> kPairs{
    {{".par", ".rec"}, {".PAR", ".REC"}, {".hdr", ".img"}, {".HDR", ".IMG"}}};

constexpr std::size_t kMaxParBytes = 64 * kMegabyte;

/// Errors must not quote the path. Unless only its telling bytes are wanted, a file must be whole.
std::string bytes_of(const Path& path, std::size_t most) {
  std::error_code failure;
  const std::size_t size = std::filesystem::file_size(path, failure);
  const File file(failure ? nullptr : std::fopen(path.c_str(), "rbe"));
  if (!file) throw Error("it, or its partner file, cannot be opened.");
  if (most > kTellingBytes && size > most)
    throw Unusable("files above the limit of {} MB.", most / kMegabyte);
  std::string bytes(std::min(size, most), '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  return bytes;
}

}  // namespace

ScannerFile read_scanner_file(const Path& path) {
  const std::string start = bytes_of(path, kTellingBytes);
  if (!dicom::is_dicom(start) && !is_par(start)) {
    if (is_volume_file(start, path)) return read_volume_file(path);
    if (std::ranges::count(kPairs, path.extension(), [](const auto& pair) { return pair.second; }) >
        0) {
      throw Error("its PAR or header file is missing.");
    }
    if (start.size() < kTellingBytes || start.back() == '\0')
      throw Error("it is too short or too empty to be an image.");
    throw Unusable("files that are not DICOM, PAR/REC, NIfTI or Analyze.");
  }
  if (is_par(start) && files_of(path).size() == 1)
    throw Unusable("PAR files that are not named .par or .PAR.");
  const std::string bytes = bytes_of(files_of(path).back(), kMaxScannerFileBytes);
  ScannerFile file = dicom::is_dicom(start) ? dicom::read_file_bytes(bytes)
                                            : read_parrec(bytes_of(path, kMaxParBytes), bytes,
                                                          path.parent_path(), path.filename());
  file.zero_tail_bytes = zero_tail(bytes);
  return file;
}

bool is_vendor_file(const Path& path) {
  require_file(path);
  const std::string start =
      about(path.string(), [&] { return bytes_of(leading_file(path), kTellingBytes); });
  return dicom::is_dicom(start) || is_par(start);
}

Path leading_file(const Path& path) {
  for (const auto& [leading, partner] : kPairs) {
    if (path.extension() != partner) continue;
    // DICOM files can end in .img too.
    const Path other = Path(path).replace_extension(leading);
    std::error_code ignored;
    if (std::filesystem::exists(other, ignored)) return other;
  }
  return path;
}

std::vector<Path> files_of(const Path& leading) {
  for (const auto& [own, partner] : kPairs) {
    if (leading.extension() == own) return {leading, Path(leading).replace_extension(partner)};
  }
  return {leading};
}

std::int64_t changed_unix_ns(const Path& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0
             ? status.st_ctim.tv_sec * std::nano::den + status.st_ctim.tv_nsec
             : 0;
}

bool has_temporary_name(const Path& path) {
  static const std::array<std::string, 6> endings{".tmp",     ".temp",     ".part",
                                                  ".partial", ".filepart", ".crdownload"};
  const std::string name = path.filename().string();
  return name.starts_with('.') || name.ends_with('~') ||
         find_name(endings, path.extension().string()).has_value();
}

}  // namespace boldloop
