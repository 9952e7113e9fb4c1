#include "imaging/nifti_reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <nifti2_io.h>

#include "base/error.hpp"

namespace boldloop {
namespace {

constexpr std::int64_t kMaxVolumes = 100000;
constexpr std::size_t kMaxVoxelBytes = 65536 * kMegabyte;
constexpr std::int64_t kMaxHeaderBytes = 64 * kMegabyte;

using LibraryHeader = std::unique_ptr<nifti_image, decltype(&nifti_image_free)>;

/// The library drops the two fields in which SPM keeps the origin and the scale.
void complete_analyze(nifti_image& header) {
  nifti_analyze75 raw{};
  if (std::fread(&raw, sizeof raw, 1, open_file(header.fname, "rb").get()) != 1)
    throw Error("its header is cut short. Copy or convert it again.");
  std::array<std::int16_t, 3> origin{};
  std::memcpy(origin.data(), raw.originator, sizeof origin);
  if (header.byteorder != nifti_short_order()) {
    nifti_swap_as_analyze(&raw);
    nifti_swap_2bytes(3, origin.data());
  }
  header.scl_slope = std::isfinite(raw.funused1) ? raw.funused1 : 0;
  header.scl_inter = std::isfinite(raw.funused2) ? raw.funused2 : 0;
  header.sform_code = NIFTI_XFORM_SCANNER_ANAT;
  header.sto_xyz = {};
  const bool has_origin = origin != std::array<std::int16_t, 3>{};
  for (int axis = 0; axis < 3; ++axis) {
    const double step = std::abs(header.pixdim[axis + 1]) * (axis == 0 ? -1 : 1);
    header.sto_xyz.m[axis][axis] = step;
    header.sto_xyz.m[axis][3] =
        -step * (has_origin ? origin[axis] - 1 : static_cast<double>(header.dim[axis + 1] - 1) / 2);
  }
}

/// The library's usual call would also load extensions, whatever their size.
nifti_image* read_bare_header(const Path& path) {
  using Memory = std::unique_ptr<void, decltype(&std::free)>;
  int version = 0;
  const Memory name(nifti_findhdrname(path.c_str()), std::free);
  const Memory raw(nifti_read_header(path.c_str(), &version, /*check=*/0), std::free);
  if (!name || !raw || version < 0) return nullptr;
  const auto* const file = static_cast<const char*>(name.get());
  return version == 2 ? nifti_convert_n2hdr2nim(*static_cast<nifti_2_header*>(raw.get()), file)
                      : nifti_convert_n1hdr2nim(*static_cast<nifti_1_header*>(raw.get()), file);
}

LibraryHeader parse_header(const Path& path) {
  [[maybe_unused]] static const bool quiet = (nifti_set_debug_level(0), true);
  LibraryHeader header(read_bare_header(path), nifti_image_free);
  if (!header) {
    throw Error("not a NIfTI file, or its header is damaged. Give a .nii, .nii.gz or .hdr file.");
  }
  if (header->nifti_type == NIFTI_FTYPE_ANALYZE) complete_analyze(*header);
  return header;
}

Grid grid_of(const nifti_image& header) {
  if (header.sform_code <= 0 && header.qform_code <= 0) {
    throw Error(
        "its header has neither an sform nor a qform, so left and right are unknown. Convert it "
        "again from the scanner's files.");
  }
  const auto side = [&](int axis) {
    return axis > header.ndim ? 1 : static_cast<int>(std::min<std::int64_t>(header.dim[axis], 1e9));
  };
  Grid grid{.size = {side(1), side(2), side(3)}};
  const nifti_dmat44& matrix = header.sform_code > 0 ? header.sto_xyz : header.qto_xyz;
  double to_mm = 1;
  if (header.xyz_units == NIFTI_UNITS_METER) to_mm = 1e3;
  if (header.xyz_units == NIFTI_UNITS_MICRON) to_mm = 1e-3;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      grid.index_to_world(row, column) = to_mm * matrix.m[row][column];
    }
  }
  grid.validate();
  return grid;
}

NiftiHeader summarise(const nifti_image& header) {
  for (int axis = 5; axis <= header.ndim; ++axis) {
    if (header.dim[axis] > 1) {
      throw Error("it has {} dimensions, but a run has four. Split it along the others.", axis);
    }
  }
  const std::int64_t volumes = header.ndim >= 4 ? header.nt : 1;
  if (volumes < 1 || volumes > kMaxVolumes) {
    throw Error("it declares {} volumes, but the limit is 1 to {}. Split or convert it again.",
                volumes, kMaxVolumes);
  }
  double to_seconds = 0;
  if (header.time_units == NIFTI_UNITS_SEC) to_seconds = 1;
  if (header.time_units == NIFTI_UNITS_MSEC) to_seconds = 1e-3;
  if (header.time_units == NIFTI_UNITS_USEC) to_seconds = 1e-6;
  // NIfTI-1 holds a float; rounding to the microsecond gives back the 0.8 that was meant.
  const double step = header.dt * (to_seconds > 0 ? to_seconds : 1);
  return {.grid = grid_of(header),
          .volume_count = static_cast<std::size_t>(volumes),
          .time_step = std::round(step * 1e6) / 1e6,
          .has_time_unit = to_seconds > 0,
          .has_time_axis = header.ndim >= 4,
          .intent_name = std::string(header.intent_name,
                                     ::strnlen(header.intent_name, sizeof header.intent_name)),
          .space_code = header.sform_code > 0 ? header.sform_code : header.qform_code};
}

NiftiHeader summarise_vectors(const nifti_image& header) {
  if (header.ndim != 5 || header.nt != 1 || header.nu != 3) {
    throw Error(
        "not a displacement field of ITK or ANTs, with three values on its fifth axis. Convert "
        "FSL's and SPM's first.");
  }
  return {.grid = grid_of(header),
          .volume_count = 3,
          .has_ras_vectors = header.intent_code == NIFTI_INTENT_DISPVECT};
}

template <typename Stored>
void convert_to_float(std::string& bytes) {
  std::vector<Stored> stored(bytes.size() / sizeof(Stored));
  std::memcpy(stored.data(), bytes.data(), bytes.size());
  const std::vector<float> values(stored.begin(), stored.end());
  bytes.assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

/// The type that voxels of a NIfTI datatype get, and the conversion that takes them there, if any.
struct Conversion {
  Encoding::Type type = Encoding::Type::float32;
  void (*convert)(std::string&) = nullptr;
};

Conversion conversion_for(int datatype) {
  switch (datatype) {
    case DT_INT16:
      return {.type = Encoding::Type::int16};
    case DT_UINT16:
      return {.type = Encoding::Type::uint16};
    case DT_FLOAT32:
      return {};
    case DT_INT8:
      return {.convert = convert_to_float<std::int8_t>};
    case DT_UINT8:
      return {.convert = convert_to_float<std::uint8_t>};
    case DT_INT32:
      return {.convert = convert_to_float<std::int32_t>};
    case DT_UINT32:
      return {.convert = convert_to_float<std::uint32_t>};
    case DT_INT64:
      return {.convert = convert_to_float<std::int64_t>};
    case DT_UINT64:
      return {.convert = convert_to_float<std::uint64_t>};
    case DT_FLOAT64:
      return {.convert = convert_to_float<double>};
    default:
      throw Error("its voxels are of type {}. Export magnitude images.",
                  nifti_datatype_string(datatype));
  }
}

}  // namespace

NiftiReader::NiftiReader(const Path& path, bool vectors) : path_(path) {
  require_file(path);
  about(path.string(), [&] {
    const LibraryHeader parsed = parse_header(path);
    header_ = vectors ? summarise_vectors(*parsed) : summarise(*parsed);
    datatype_ = parsed->datatype;
    voxel_bytes_ = parsed->nbyper;
    if (header_.grid.voxel_count() * header_.volume_count * voxel_bytes_ > kMaxVoxelBytes ||
        parsed->iname_offset > kMaxHeaderBytes) {
      throw Error(
          "it declares more than the limit of 64 GB of voxels, or 64 MB of header. Split or "
          "convert it again.");
    }
    swapped_ = parsed->byteorder != nifti_short_order();
    scaling_.type = conversion_for(datatype_).type;
    if (parsed->scl_slope != 0) {  // Zero means "not scaled".
      scaling_.slope = static_cast<float>(parsed->scl_slope);
      scaling_.intercept = static_cast<float>(parsed->scl_inter);
    }
    // The library's own loader wants the whole run in memory, and turns NaN into 0.
    file_.reset(gzopen(parsed->iname, "rbe"));
    if (!file_) throw_file_error(parsed->iname, "open it");
    gzbuffer(file_.get(), kMegabyte / 8);
    if (gzseek(file_.get(), parsed->iname_offset, SEEK_SET) < 0) {
      throw Error("its header points past its end. Copy or convert it again.");
    }
  });
}

std::string NiftiReader::read_exactly(std::size_t count) {
  // It grows with what is there, so that a header alone cannot claim memory.
  constexpr std::size_t kChunk = 32 * kMegabyte;
  std::string bytes;
  bool whole = true;
  while (whole && bytes.size() < count) {
    const std::size_t have = bytes.size();
    bytes.resize(std::min(count, have + kChunk));
    whole = gzfread(&bytes[have], bytes.size() - have, 1, file_.get()) == 1;
  }
  if (whole && volumes_read_ + 1 == header_.volume_count) {
    gzgetc(file_.get());  // Only reading past the last byte makes zlib verify its checksum.
    int status = Z_OK;
    gzerror(file_.get(), &status);
    whole = status == Z_OK;
  }
  if (!whole) {
    throw Error(
        "{}: cut short or damaged; reading stopped in volume {} of {}. Copy or convert it "
        "again.",
        path_.string(), volumes_read_ + 1, header_.volume_count);
  }
  return bytes;
}

std::optional<StoredVolume> NiftiReader::next() {
  if (volumes_read_ == header_.volume_count) return std::nullopt;
  const std::size_t voxels = header_.grid.voxel_count();
  StoredVolume volume{.encoding = scaling_, .bytes = read_exactly(voxels * voxel_bytes_)};
  ++volumes_read_;
  if (swapped_ && voxel_bytes_ > 1) {
    nifti_swap_Nbytes(static_cast<std::int64_t>(voxels), voxel_bytes_, volume.bytes.data());
  }
  if (const auto convert = conversion_for(datatype_).convert) convert(volume.bytes);
  return volume;
}

bool is_nifti_name(const Path& path) {
  return path.extension() == ".nii" || path.string().ends_with(".nii.gz");
}

Image read_nifti_image(const Path& path) {
  NiftiReader reader(path);
  const auto volume = reader.header().volume_count == 1 ? reader.next() : std::nullopt;
  if (!volume) {
    throw Error("{}: it has {} volumes where one is expected. Give a 3D image.", path.string(),
                reader.header().volume_count);
  }
  return volume->decode(reader.header().grid);
}

}  // namespace boldloop
