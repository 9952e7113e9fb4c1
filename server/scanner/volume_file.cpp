#include "scanner/volume_file.hpp"

#include <regex>

#include <boost/algorithm/string.hpp>

#include "base/hash.hpp"
#include "imaging/nifti_reader.hpp"

namespace boldloop {
namespace {

struct Name {
  std::string series;
  std::uint32_t count = 0;
};

Name parse_name(const Path& path) {
  // SPM writes series-acquisition-instance-echo.
  static const std::regex spm(R"((.*-\d{4}-)(\d{5})-\d{6}(-\d\d\..*))");
  static const std::regex last_number(R"((.*\D|)(\d{1,9})(\D*))");
  const std::string name = path.filename().string();
  std::smatch parts;
  if (!std::regex_match(name, parts, spm) && !std::regex_match(name, parts, last_number)) {
    throw Unusable("NIfTI or Analyze files without a volume number in their names.");
  }
  return {
      .series = fmt::format("{}/{}*{}", path.parent_path().string(), parts.str(1), parts.str(3)),
      .count = static_cast<std::uint32_t>(std::stoul(parts[2]))};
}

ScannerFile read(const Path& path) {
  NiftiReader reader(path);
  const NiftiHeader& header = reader.header();
  if (header.volume_count > 1)
    throw Unusable("4D NIfTI files. Give such a file itself as the run.");
  const Name name = parse_name(path);
  const StoredVolume volume = reader.next().value_or(StoredVolume());
  Slice first{.count = name.count, .grid = header.grid, .pixels = {.encoding = volume.encoding}};
  first.grid.size[2] = 1;
  // A 3D header has no reason to hold the TR, so a step of 1 is a mere default.
  const bool timed = header.has_time_unit && (header.time_step != 1 || header.has_time_axis);
  return {.series = {.key = hash_hex(name.series),
                     .repetition_time_s = timed ? header.time_step : 0,
                     .slices_per_volume = header.grid.size[2]},
          .slices = cut_tiles(volume.bytes, 1, header.grid.size[2], first),
          .zero_tail_bytes = path.extension() == ".gz" ? 0 : zero_tail(volume.bytes)};
}

}  // namespace

bool is_volume_file(std::string_view start, const Path& path) {
  using namespace std::string_view_literals;
  // The header starts with its own length, 348 or 540, in either byte order.
  for (const auto length :
       {"\x5c\x01\0\0"sv, "\0\0\x01\x5c"sv, "\x1c\x02\0\0"sv, "\0\0\x02\x1c"sv}) {
    if (start.starts_with(length)) return true;
  }
  return start.starts_with("\x1f\x8b") && boost::iends_with(path.string(), ".nii.gz");
}

ScannerFile read_volume_file(const Path& path) {
  try {
    return read(path);
  } catch (const Unusable&) {
    throw;
  } catch (const Error& error) {
    const std::string_view message = error.what();  // It starts with a path.
    const std::size_t colon = message.rfind(": ");
    throw Error("{}", colon == std::string_view::npos ? message : message.substr(colon + 2));
  }
}

}  // namespace boldloop
