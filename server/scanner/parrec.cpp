#include "scanner/parrec.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <sstream>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace boldloop {
namespace {

using Row = std::vector<double>;

/// The columns that versions 4, 4.1 and 4.2 share. Vectors are in the order ap, fh, rl.
enum Column : std::uint8_t {
  kSlice = 0,
  kEcho,
  kDynamic,
  kType = 4,
  kIndex = 6,
  kBits,
  kWidth = 9,
  kHeight,
  kIntercept,
  kSlope,
  kScale,
  kAngles = 16,
  kCentre = 19,
  kThickness = 22,
  kGap,
  kPlane = 25,
  kSpacing = 28,
  kEchoTime = 30,
  kColumnCount
};

constexpr int kMagnitude = 0;
constexpr int kXtcMagnitude = 16;

/// Up to the first word that is no number.
Row numbers_in(const std::string& text) {
  Row numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const auto number = parse_number(word);
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

struct Par {
  std::map<std::string, std::string> general;
  std::vector<Row> rows;

  explicit Par(std::string_view text) {
    if (text.find("END OF DATA DESCRIPTION") == std::string_view::npos)
      throw Error("its PAR file is cut short.");
    if (text.find("V4") == std::string_view::npos)
      throw Unusable("a PAR file older than version 4. Export version 4.2.");
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
      const std::size_t colon = line.find(':');
      if (line.starts_with('.') && colon != std::string::npos) {
        general[trimmed(line.substr(1, colon - 1))] = trimmed(line.substr(colon + 1));
      } else if (Row row = numbers_in(line); !row.empty()) {
        if (row.size() < kColumnCount) throw Error("its PAR file has a row with too few numbers.");
        rows.push_back(std::move(row));
      }
    }
  }

  /// Units at the end of a name differ between versions.
  [[nodiscard]] std::string text(const std::string& name) const {
    const auto found = general.lower_bound(name);
    return found != general.end() && found->first.starts_with(name) ? found->second : "";
  }

  [[nodiscard]] Vec3 numbers(const std::string& name) const {
    Row values = numbers_in(text(name));
    values.resize(3);
    return Vec3(values.data());
  }
};

/// Columns: the directions of the next pixel, row and slice, in ap, fh, rl.
Eigen::Matrix3d directions_of(const Row& row) {
  Eigen::Matrix3d plane;
  switch (count_of(row[kPlane])) {
    case 1:  // Transverse.
      plane << 0, 1, 0, 0, 0, 1, 1, 0, 0;
      break;
    case 2:  // Sagittal.
      plane << 1, 0, 0, 0, -1, 0, 0, 0, -1;
      break;
    case 3:  // Coronal.
      plane << 0, 0, 1, 0, -1, 0, 1, 0, 0;
      break;
    default:
      throw Unusable("a PAR file without a slice orientation. Export it again.");
  }
  const Vec3 angles = Vec3(&row[kAngles]) * std::numbers::pi / 180;
  return Eigen::AngleAxisd(angles[2], Vec3::UnitZ()) * Eigen::AngleAxisd(angles[0], Vec3::UnitX()) *
         Eigen::AngleAxisd(angles[1], Vec3::UnitY()) * plane;
}

/// Some version 4 files list each slice's centre in another order than they say. Then the centres
/// do not average to the stack's, and we step from that one.
bool has_true_centres(const Par& par, const std::vector<Row>& rows) {
  const Vec3 stated = par.numbers("Off Centre");
  const auto [first, last] =
      std::ranges::minmax(rows, {}, [](const Row& row) { return row[kSlice]; });
  return stated.isZero() || (Vec3(&first[kCentre]) + Vec3(&last[kCentre]) - 2 * stated).norm() < 1;
}

Slice slice_of(const Row& row, const Vec3& centre, std::string_view rec) {
  if (row[kBits] != 16) throw Unusable("a REC file that is not 16-bit. Export it with 16 bits.");
  const int width = count_of(row[kWidth]);
  const int height = count_of(row[kHeight]);
  Eigen::Matrix3d to_lps;
  to_lps << 0, 0, 1, 1, 0, 0, 0, 1, 0;
  const Eigen::Matrix3d steps =
      to_lps * directions_of(row) *
      Vec3(row[kSpacing], row[kSpacing + 1], row[kThickness] + row[kGap]).asDiagonal();
  const Vec3 corner = to_lps * centre - steps * Vec3(width - 1, height - 1, 0) / 2;
  Slice slice{.count = static_cast<std::uint32_t>(count_of(row[kDynamic])),
              .echo = count_of(row[kEcho]),
              .echo_time_ms = row[kEchoTime],
              .grid = slice_grid(width, height, corner, steps.col(0), steps.col(1), steps.col(2))};
  const std::size_t bytes = 2 * slice.grid.voxel_count();
  const std::size_t start = count_of(row[kIndex]) * bytes;
  if (rec.size() < start + bytes) throw Error("its REC file is cut short.");
  slice.pixels = {
      .encoding = {.type = Encoding::Type::uint16,
                   .slope = static_cast<float>(1 / row[kScale]),
                   .intercept = static_cast<float>(row[kIntercept] / (row[kSlope] * row[kScale]))},
      .bytes = std::string(rec.substr(start, bytes))};
  return slice;
}

Series series_of(const Par& par, bool dump, const std::string& folder, const std::string& name) {
  constexpr double kShortestInMs = 20;  // XTC writes seconds under the label for milliseconds.
  const double tr = par.numbers("Repetition time")[0];
  Series series{.key = hash_hex(dump ? folder : fmt::format("{}/{}", folder, name)),
                .study = study_token(par.text("Examination date")),
                .repetition_time_s = dump && tr < kShortestInMs ? tr : tr / 1000,
                .slices_per_volume = count_of(par.numbers("Max. number of slices")[0])};
  if (dump) return series;
  series.number = count_of(par.numbers("Acquisition nr")[0]);
  series.planned_volumes = count_of(par.numbers("Max. number of dynamics")[0]);
  if (series.planned_volumes == 1) series.doubt = "a single volume";
  if (par.text("Scan mode") == "3D" && tr < 200) series.repetition_time_s = 0;
  return series;
}

}  // namespace

bool is_par(std::string_view start) {
  return start.find("=== DATA DESCRIPTION FILE") != std::string_view::npos;
}

ScannerFile read_parrec(std::string_view par_text, std::string_view rec, const std::string& folder,
                        const std::string& name) {
  const Par par(par_text);
  const std::string technique = par.text("Technique");
  const bool dump = technique.empty() && par.numbers("Max. number of dynamics")[0] == 1;
  ScannerFile result{.series = series_of(par, dump, folder, name)};
  std::vector<Row> rows = par.rows;
  std::erase_if(rows, [&](const Row& row) {
    return row[kType] != kMagnitude && !(dump && row[kType] == kXtcMagnitude);
  });
  if (rows.empty() || (!technique.empty() && technique.find("EPI") == std::string::npos)) {
    throw Unusable("{}: not magnitude EPI.", result.series.name());
  }
  const bool true_centres = has_true_centres(par, rows);
  std::size_t taken_bytes = 0;
  for (const Row& row : rows) {
    const double from_middle = row[kSlice] - (result.series.slices_per_volume + 1) / 2.0;
    const Vec3 stepped = par.numbers("Off Centre") +
                         from_middle * (row[kThickness] + row[kGap]) * directions_of(row).col(2);
    result.slices.push_back(slice_of(row, true_centres ? Vec3(&row[kCentre]) : stepped, rec));
    taken_bytes += result.slices.back().pixels.bytes.size();
    if (taken_bytes > rec.size()) throw Error("its PAR file has more images than its REC file.");
    if (dump) result.slices.back().count = count_of(par.numbers("Acquisition nr")[0]);
  }
  return result;
}

}  // namespace boldloop
