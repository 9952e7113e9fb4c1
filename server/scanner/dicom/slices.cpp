#include "scanner/dicom/slices.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "scanner/slice_stack.hpp"

namespace boldloop::dicom {
namespace {

/// Where each part of a slice's description stands: in groups if enhanced, else all in the file.
struct Description {
  Item position;
  Item orientation;
  Item measures;
  Item rescale;
  Item philips;
};

Description describe_plainly(const Item& file) { return {file, file, file, file, file}; }

Vec3 vector_at(const std::vector<double>& numbers, std::size_t first) {
  if (numbers.size() < first + 3) {
    throw Unusable(
        "it lacks a position or orientation. Export the original images, without stripping tags.");
  }
  return Vec3(&numbers[first]);
}

/// Philips's own scale gives values that are comparable between slices and volumes.
Encoding encoding_of(const Item& file, const Description& parts) {
  double slope = parts.rescale.number(kRescaleSlope).value_or(1);
  double intercept = parts.rescale.number(kRescaleIntercept).value_or(0);
  if (const double scale = parts.philips.number(kPhilipsScale).value_or(0);
      scale != 0 && slope != 0) {
    intercept /= slope * scale;
    slope = 1 / scale;
  }
  return {.type = file.count(kPixelRepresentation) == 1 ? Encoding::Type::int16
                                                        : Encoding::Type::uint16,
          .slope = static_cast<float>(slope),
          .intercept = static_cast<float>(intercept)};
}

/// A slice without its pixels.
Slice place(const Item& file, const Description& parts, int columns, int rows,
            const std::optional<Vec3>& normal = {}) {
  const std::vector<double> directions = parts.orientation.numbers(kOrientation);
  std::vector<double> spacing = parts.measures.numbers(kPixelSpacing);
  spacing.resize(2);
  const Vec3 along_row = vector_at(directions, 0);
  const Vec3 down_column = vector_at(directions, 3);
  const double thickness =
      std::abs(parts.measures.number(kSliceSpacing)
                   .value_or(parts.measures.number(kSliceThickness).value_or(1)));
  return {.echo = std::max(file.count(kEchoNumber), 1),
          .echo_time_ms = file.number(kEchoTime).value_or(0),
          .grid = slice_grid(columns, rows, vector_at(parts.position.numbers(kPosition), 0),
                             spacing[1] * along_row, spacing[0] * down_column,
                             thickness * normal.value_or(along_row.cross(down_column))),
          .pixels = {.encoding = encoding_of(file, parts)}};
}

std::vector<Slice> siemens_mosaic(const Item& file, std::string_view pixels) {
  const std::string_view header = file.bytes(kSiemensImageHeader);
  const std::vector<double> stated = csa_numbers(header, "NumberOfImagesInMosaic");
  const int count = stated.empty() ? file.count(kSiemensMosaicSlices)
                                   : static_cast<int>(std::clamp(stated[0], 0.0, 1e6));
  // Tiles can run against the cross product of the image's axes, and only this field says so.
  const std::vector<double> normal = csa_numbers(header, "SliceNormalVector");
  if (count == 0 || normal.size() < 3) {
    if (file.text(kSoftwareVersions).find("XA") != std::string::npos) {
      throw Unusable(
          "an XA mosaic, which lacks its geometry. On the scanner, set the export to Enhanced "
          "DICOM.");
    }
    throw Unusable(
        "a mosaic without its CSA header, so slice count and order are unknown. Export it with its "
        "private tags.");
  }
  const int across = tiles_across(count);
  const Eigen::Array2i whole(file.count(kColumns), file.count(kRows));
  const Eigen::Array2i tile = whole / across;
  if ((tile * across != whole).any()) {
    throw Unusable("its mosaic does not divide into {} slices. Export the original images.", count);
  }
  Slice first = place(file, describe_plainly(file), tile[0], tile[1], vector_at(normal, 0));
  // The stated position is that of the whole picture, centred on the first tile.
  first.grid.index_to_world.translate(Vec3(whole[0] - tile[0], whole[1] - tile[1], 0) / 2);
  first.count = file.count(kAcquisitionNumber, file.count(kInstanceNumber));
  return cut_tiles(pixels, across, count, first);
}

std::vector<Slice> uih_grid(const Item& file, std::string_view pixels) {
  const std::vector<Item> items = file.items(kUihSliceItems);
  const int count = file.count(kUihSlices);
  const int across = tiles_across(count);
  const int down = std::max((count + across - 1) / across, 1);
  if (count == 0 || count != std::ssize(items) || file.count(kColumns) % across != 0 ||
      file.count(kRows) % down != 0) {
    throw Unusable(
        "a UIH grid whose slices are not all described. Export it with its private tags.");
  }
  const auto tile = [&](const Item& item) {
    return place(file, {item, file, file, file, file}, file.count(kColumns) / across,
                 file.count(kRows) / down);
  };
  Slice first = tile(items.front());
  first.count = file.count(kInstanceNumber);
  std::vector<Slice> slices = cut_tiles(pixels, across, count, first);
  for (int k = 0; k < count; ++k) slices[k].grid = tile(items[k]).grid;
  return slices;
}

std::vector<Slice> frames(const Item& file, const std::vector<Item>& groups,
                          std::string_view pixels) {
  const Item shared = file[kSharedGroups];
  const int columns = file.count(kColumns);
  const int rows = file.count(kRows);
  const std::size_t frame_bytes = std::size_t{2} * columns * rows;
  if (pixels.size() < groups.size() * frame_bytes)
    throw Error("it has fewer pixels than its frames need.");
  std::vector<Slice> slices;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto group = [&](Tag tag) { return groups[i][tag] ? groups[i][tag] : shared[tag]; };
    const std::string component = group(kFrameTypeGroup).text(kComplexComponent);
    if (!component.empty() && component != "MAGNITUDE") continue;
    Slice& slice = slices.emplace_back(
        place(file,
              {group(kPositionGroup), group(kOrientationGroup), group(kMeasuresGroup),
               group(kRescaleGroup), group(kPhilipsFrameGroup)},
              columns, rows));
    slice.count =
        group(kFrameContentGroup).count(kTemporalIndex, file.count(kAcquisitionNumber, 1));
    slice.echo_time_ms = group(kEchoGroup).number(kEffectiveEchoTime).value_or(0);
    slice.pixels.bytes = pixels.substr(i * frame_bytes, frame_bytes);
  }
  return slices;
}

/// Numbers the echoes and volumes of one file's frames, and counts its slices.
void sort_out_frames(ScannerFile& result) {
  std::set<double> echo_times;
  for (const Slice& slice : result.slices) echo_times.insert(slice.echo_time_ms);
  // Canon can give all volumes one temporal index; then a position's repeats count them.
  const bool one_index = std::ranges::all_of(result.slices, [&](const Slice& slice) {
    return slice.count == result.slices.front().count;
  });
  std::map<std::pair<long, int>, int> repeats;
  std::map<std::pair<std::uint32_t, int>, int> sizes;
  for (Slice& slice : result.slices) {
    if (echo_times.size() > 1) {
      slice.echo =
          static_cast<int>(std::distance(echo_times.begin(), echo_times.find(slice.echo_time_ms))) +
          1;
    }

    const long depth = std::lround(10 * depth_mm(slice));
    if (one_index) slice.count += repeats[{depth, slice.echo}]++;
    result.series.slices_per_volume =
        std::max(result.series.slices_per_volume, ++sizes[{slice.count, slice.echo}]);
  }
  const bool whole_run =
      sizes.size() > 1 && sizes.begin()->first.first != sizes.rbegin()->first.first;
  if (whole_run && result.series.planned_volumes == 0)
    result.series.planned_volumes = sizes.rbegin()->first.first;
}

std::vector<Slice> single_image(const Item& file, std::string_view pixels, Series& series) {
  Slice slice = place(file, describe_plainly(file), file.count(kColumns), file.count(kRows));
  if (file.has_word(kImageType, "MFSPLIT") || (!file.bytes(kSiemensImageHeader).empty())) {
    slice.count = file.count(kAcquisitionNumber);
  } else if (file.number(kTemporalPosition) && file.count(kGeSlices) == 0) {
    slice.count = file.count(kTemporalPosition);
  } else {
    slice.count = file.count(kInstanceNumber);
    series.counts_images = true;
  }
  return cut_tiles(pixels, 1, 1, slice);
}

}  // namespace

void add_slices(const Item& file, const SiemensProtocol& protocol, std::string_view pixels,
                ScannerFile& result) {
  // Frames first: XA can leave the word MOSAIC on a file that it has unpacked.
  if (const std::vector<Item> groups = file.items(kFrameGroups); !groups.empty()) {
    result.slices = frames(file, groups, pixels);
    sort_out_frames(result);
  } else if (const bool mosaic = file.has_word(kImageType, "MOSAIC");
             mosaic || file.has_word(kImageType, "VFRAME")) {
    result.slices = mosaic ? siemens_mosaic(file, pixels) : uih_grid(file, pixels);
    result.series.slices_per_volume = static_cast<int>(result.slices.size());
  } else {
    result.slices = single_image(file, pixels, result.series);
  }
  for (Slice& slice : result.slices)
    slice.echo = protocol.echo_at(slice.echo_time_ms).value_or(slice.echo);
}

}  // namespace boldloop::dicom
