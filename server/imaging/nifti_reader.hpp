#pragma once

#include <cstddef>
#include <optional>

#include "base/files.hpp"
#include "imaging/gzip_file.hpp"
#include "imaging/stored_volume.hpp"

namespace boldloop {

struct NiftiHeader {
  Grid grid;
  std::size_t volume_count = 1;
  /// The step along the fourth axis; in seconds if the header gives a unit of time.
  double time_step = 0;
  bool has_time_unit = false;
  bool has_time_axis = false;
  std::string intent_name;
};

/// Reads NIfTI-1 and NIfTI-2 one volume at a time: plain, gzipped or as a header and image pair, in
/// either byte order. Geometry comes from the sform, or else the qform. Analyze 7.5 has neither,
/// and is read as SPM does: stored right to left, with its origin and scale.
class NiftiReader {
 public:
  explicit NiftiReader(const Path& path);

  [[nodiscard]] const NiftiHeader& header() const { return header_; }
  /// Nothing after the last volume. Voxels that are not numbers stay as they are.
  std::optional<StoredVolume> next();

 private:
  void read_exactly(std::string& bytes);

  Path path_;
  NiftiHeader header_;
  GzipFile file_;
  int datatype_ = 0;
  int voxel_bytes_ = 0;
  bool swapped_ = false;
  Encoding scaling_;
  std::size_t volumes_read_ = 0;
};

/// Reads a file that must hold exactly one volume.
Image read_nifti_image(const Path& path);

}  // namespace boldloop
