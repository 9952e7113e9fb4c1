#include "store/file_header.hpp"

#include <cstring>

#include <zlib.h>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace boldloop {
namespace {

std::string first_bytes(const Path& path) {
  require_file(path);
  std::string bytes(FileHeader::kBytes, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), open_file(path, "rb").get()));
  return bytes;
}

}  // namespace

std::string to_bytes(std::uint32_t number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::uint32_t from_bytes(std::string_view bytes) {
  std::uint32_t number = 0;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

std::uint32_t crc32_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

bool FileHeader::starts(const Path& path) const { return first_bytes(path).starts_with(magic); }

void FileHeader::require(const Path& path) const {
  const std::string found = first_bytes(path);
  if (found.size() < kBytes || !found.starts_with(magic)) {
    throw Error("{}: not a boldloop {}, or its start is damaged. Check the path.", path.string(),
                kind);
  }
  const std::uint32_t found_version = from_bytes(found.substr(magic.size()));
  if (found_version == 0 || found_version > version) {
    throw Error(
        "{}: its {} format is version {}, but this program reads up to {}. Update "
        "boldloop, or restore the file if it is damaged.",
        path.string(), kind, found_version, version);
  }
}

std::string FileHeader::wrap(const std::string& body) const {
  return bytes() + hash_hex(body) + body;
}

std::optional<std::string_view> FileHeader::unwrap(std::string_view file) const {
  if (file.size() < kBytes + Hasher::kHexLength || !file.starts_with(magic) ||
      from_bytes(file.substr(magic.size())) > version)
    return std::nullopt;
  const std::string_view body = file.substr(kBytes + Hasher::kHexLength);
  if (hash_hex(body) != file.substr(kBytes, Hasher::kHexLength)) return std::nullopt;
  return body;
}

}  // namespace boldloop
