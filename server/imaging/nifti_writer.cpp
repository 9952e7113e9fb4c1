#include "imaging/nifti_writer.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <nifti2_io.h>

#include "base/error.hpp"

namespace boldloop {
namespace {

/// The header, then four zero bytes that say "no extensions".
constexpr int kVoxelOffset = sizeof(nifti_1_header) + 4;

/// NIFTI_XFORM_TEMPLATE_OTHER, which older headers of the library lack.
constexpr int kTemplateCode = 5;

int datatype_of(const Encoding& encoding) {
  if (encoding.type == Encoding::Type::int16) return DT_INT16;
  return encoding.type == Encoding::Type::uint16 ? DT_UINT16 : DT_FLOAT32;
}

std::string header_bytes(const Grid& grid, const Encoding& encoding, std::int64_t volumes,
                         const NiftiMeaning& meaning) {
  const double repetition_time_s = meaning.repetition_time_s;
  const bool is_series = volumes > 1 || repetition_time_s > 0;
  std::array<std::int64_t, 8> dims{
      is_series ? 4 : 3, grid.size[0], grid.size[1], grid.size[2], volumes, 1, 1, 1};
  if (meaning.vectors) {
    dims[0] = 5;
    std::swap(dims[4], dims[5]);
  }
  const std::unique_ptr<nifti_image, decltype(&nifti_image_free)> image(
      nifti_make_new_nim(dims.data(), datatype_of(encoding), /*data_fill=*/0), nifti_image_free);
  nifti_image& info = *image;
  info.nifti_type = NIFTI_FTYPE_NIFTI1_1;
  info.iname_offset = kVoxelOffset;
  info.scl_slope = encoding.slope;
  info.scl_inter = encoding.intercept;
  info.xyz_units = NIFTI_UNITS_MM;
  info.time_units = repetition_time_s > 0 ? NIFTI_UNITS_SEC : NIFTI_UNITS_UNKNOWN;
  info.dt = repetition_time_s > 0 ? repetition_time_s : 1;
  info.intent_code = meaning.vectors ? NIFTI_INTENT_VECTOR : NIFTI_INTENT_NONE;
  meaning.intent_name.copy(std::data(info.intent_name), sizeof info.intent_name - 1);
  info.sform_code = info.qform_code =
      meaning.in_template ? kTemplateCode : NIFTI_XFORM_SCANNER_ANAT;
  Eigen::Matrix<double, 4, 4, Eigen::RowMajor>::Map(&info.sto_xyz.m[0][0]) =
      grid.index_to_world.matrix();
  nifti_dmat44_to_quatern(info.sto_xyz, &info.quatern_b, &info.quatern_c, &info.quatern_d,
                          &info.qoffset_x, &info.qoffset_y, &info.qoffset_z, &info.dx, &info.dy,
                          &info.dz, &info.qfac);
  nifti_1_header header{};
  nifti_convert_nim2n1hdr(&info, &header);
  std::string bytes(kVoxelOffset, '\0');
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

}  // namespace

// The library's own writer reports no failure, not even a full disk.
NiftiWriter::NiftiWriter(const Path& path, const Grid& grid, const Encoding& encoding,
                         std::size_t count, const NiftiMeaning& meaning)
    : path_(path), grid_(grid), encoding_(encoding), output_(path) {
  const bool gzipped = path.string().ends_with(".nii.gz");
  if (!gzipped && path.extension() != ".nii") {
    throw Error("{}: not a NIfTI name. End it in .nii or .nii.gz.", path.string());
  }
  constexpr auto kMaxVolumes = std::numeric_limits<std::int16_t>::max();
  if (count == 0 || count > kMaxVolumes)
    throw Error("{}: NIfTI-1 holds 1 to {} volumes, not {}.", path.string(), kMaxVolumes, count);
  // Noise has no repeats, so looking for runs alone gives the same size in half the time.
  file_.reset(gzopen(output_.temporary().c_str(), gzipped ? "wb1Re" : "wbTe"));
  write(header_bytes(grid, encoding, static_cast<std::int64_t>(count), meaning));
}

void NiftiWriter::write(std::string_view bytes) {
  if (!file_ || gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
    throw_file_error(path_, "write it");
}

void NiftiWriter::add(const StoredVolume& volume) {
  if (volume.encoding == encoding_) {
    write(volume.bytes);
  } else {
    write(StoredVolume::as_float32(volume.decode(grid_)).bytes);
  }
}

void NiftiWriter::commit() {
  if (gzclose(file_.release()) != Z_OK) throw_file_error(path_, "write it");
  output_.commit();
}

void write_nifti(const Path& path, const Grid& grid, std::span<const StoredVolume> volumes,
                 const NiftiMeaning& meaning) {
  const bool uniform = !volumes.empty() && std::ranges::all_of(volumes, [&](const auto& volume) {
    return volume.encoding == volumes.front().encoding;
  });
  NiftiWriter writer(path, grid, uniform ? volumes.front().encoding : Encoding(), volumes.size(),
                     meaning);
  for (const StoredVolume& volume : volumes) writer.add(volume);
  writer.commit();
}

void write_nifti(const Path& path, std::span<const Image> images, const NiftiMeaning& meaning) {
  std::vector<StoredVolume> volumes;
  std::ranges::transform(images, std::back_inserter(volumes), StoredVolume::as_float32);
  write_nifti(path, images.front().grid, volumes, meaning);
}

}  // namespace boldloop
