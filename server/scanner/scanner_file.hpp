#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "imaging/stored_volume.hpp"

/// What every reader makes of a file or message. Nothing in it names the patient, and neither may
/// a reader's errors: scanners put names into file names too.
namespace boldloop {

/// The file is whole, but not for us. Any other Error from a reader means that it may still be
/// being written.
class Unusable : public Error {
 public:
  using Error::Error;
};

inline constexpr std::size_t kMaxScannerFileBytes = std::size_t{1} << 30U;

struct Slice {
  /// The scanner's count, from 1 or from 0. See Series::counts_images.
  std::uint32_t count = 1;
  int echo = 1;
  double echo_time_ms = 0;
  /// One slice thick. Its third axis gives the direction in which slices are stacked.
  Grid grid;
  StoredVolume pixels;
};

struct Series {
  /// Hashes.
  std::string key;
  std::string study;
  /// As the console shows it; 0 if unknown.
  int number = 0;
  /// Each is 0 if unknown.
  double repetition_time_s = 0;
  int slices_per_volume = 0;
  std::uint32_t planned_volumes = 0;
  /// If set, Slice::count runs through all images of the series; otherwise through its volumes.
  bool counts_images = false;
  int echoes = 1;
  /// As in Acquisition.
  Vec3 phase_encoding = Vec3::Zero();
  bool has_polarity = false;
  /// Why it is probably no run, though it can be read as one.
  std::string doubt;

  [[nodiscard]] std::string name() const {
    return number > 0 ? fmt::format("series {}", number) : fmt::format("series {:.6}", key);
  }
  /// The start of its runs' ids, which is the same whenever it is read.
  [[nodiscard]] std::string run_prefix() const;
};

struct ScannerFile {
  Series series;
  std::vector<Slice> slices;
  /// How many zeros end the file. A writer that sizes a file first leaves many.
  std::size_t zero_tail_bytes = 0;
};

/// A header's number as a count: without its fraction, and clamped to 0 to a billion.
int count_of(double number);

/// Series::study, from whatever names the study in a header; empty if that is.
std::string study_token(std::string_view identity);

/// A slice's grid from DICOM's terms: LPS millimetres, and the steps to the next column, row and
/// slice. Throws Unusable if it is no valid grid.
Grid slice_grid(int columns, int rows, const Vec3& first_pixel, const Vec3& column_step,
                const Vec3& row_step, const Vec3& slice_step);

/// Cuts `count` tiles out of a picture, left to right and then down. Tile k lies k slices from
/// `first`, and inherits all else from it. Throws Unusable if they do not fit.
std::vector<Slice> cut_tiles(std::string_view picture, int tiles_across, int count,
                             const Slice& first);

/// The side of the smallest square that holds `count` tiles.
int tiles_across(int count);

std::size_t zero_tail(std::string_view bytes);

}  // namespace boldloop
