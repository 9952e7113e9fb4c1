#include "imaging/transform_file.hpp"

#include "imaging/itk_image.hpp"
// After ours, which settles the version of Eigen.
#include <itkHDF5TransformIO.h>
#include <itkMatlabTransformIO.h>
#include <itkTransform.h>
#include <itkTransformFileReader.h>
#include <itkTxtTransformIO.h>

#include "base/error.hpp"
#include "imaging/nifti_reader.hpp"
#include "imaging/nifti_writer.hpp"

namespace boldloop {
namespace {

Affine swap_lps_and_ras() { return Affine(Eigen::Scaling(-1.0, -1.0, 1.0)); }

Warp read_field(const Path& path) {
  NiftiReader reader(path, /*vectors=*/true);
  const NiftiHeader& header = reader.header();
  Warp::Shifts shifts;
  for (int axis = 0; axis < 3; ++axis) {
    shifts[axis] = reader.next().value_or(StoredVolume()).decode(header.grid);
    if (axis < 2 && !header.has_ras_vectors) shifts[axis].array() *= -1;
    if (!shifts[axis].array().allFinite()) {
      throw Error("{}: some of its shifts are not numbers. Run the registration again.",
                  path.string());
    }
  }
  return Warp(Affine::Identity(), std::move(shifts));
}

itk::TransformIOBaseTemplate<double>::Pointer format_of(const Path& path) {
  const Path ending = path.extension();
  if (ending == ".mat") return itk::MatlabTransformIO::New().GetPointer();
  if (ending == ".h5") return itk::HDF5TransformIO::New().GetPointer();
  if (ending == ".txt" || ending == ".tfm") return itk::TxtTransformIO::New().GetPointer();
  throw Error("{}: a transform's name must end in .mat, .txt, .tfm, .h5, .nii or .nii.gz.",
              path.string());
}

Points apply_file(const Path& path, const Points& points) {
  // ITK's transform factory and HDF5 are both unsafe across threads.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  prepare_itk();
  const auto reader = itk::TransformFileReaderTemplate<double>::New();
  reader->SetTransformIO(format_of(path));
  reader->SetFileName(path);
  const itk::Transform<double, 3, 3>* transform = nullptr;
  try {
    reader->Update();
    if (const auto& list = *reader->GetTransformList(); list.size() == 1) {
      transform = dynamic_cast<const itk::Transform<double, 3, 3>*>(list.front().GetPointer());
    }
  } catch (...) {  // NOLINT(*-empty-catch): HDF5's exceptions are not the standard's.
  }
  if (transform == nullptr) {
    throw Error("{}: not one 3D transform of ITK or ANTs. Convert FSL's and SPM's first.",
                path.string());
  }
  Eigen::MatrixX3f moved = points.moved(swap_lps_and_ras()).matrix();
  for (auto row : moved.rowwise()) {
    const Vec3 from = row.cast<double>();
    const auto to = transform->TransformPoint(itk::Point<double, 3>(from.data()));
    row = Vec3(to[0], to[1], to[2]).cast<float>();
  }
  return Points(moved).moved(swap_lps_and_ras());
}

/// Either slip is off by only millimetres, which no check of the result would see.
void check_ants_names(std::span<const Path> files) {
  bool affine_seen = false;
  for (const Path& file : files) {
    const std::string name = file.filename();
    if (name.find("InverseWarp") != std::string::npos ||
        name.find("InverseComposite") != std::string::npos || name.ends_with(']')) {
      throw Error(
          "{}: an inverse cannot be used. Register with the template fixed and the scan moving, "
          "and give that Warp and its affine.",
          file.string());
    }
    if (affine_seen && files.size() == 2 && name.find("Warp.nii") != std::string::npos) {
      throw Error("{}: ANTs's Warp must be given before its GenericAffine. Swap the two.",
                  file.string());
    }
    affine_seen = name.ends_with("GenericAffine.mat");
  }
}

}  // namespace

Warp read_transforms(std::span<const Path> files, const Grid& grid) {
  check_ants_names(files);
  Points points(grid);
  for (const Path& file : files) {
    require_file(file);
    points = is_nifti_name(file) ? read_field(file)(points) : apply_file(file, points);
  }
  Warp warp = Warp::through(grid, points);
  if (!warp.shifts()[0].array().allFinite()) {
    throw Error("{}: the transform flattens space, and cannot be used. Run the registration again.",
                files.front().string());
  }
  return warp;
}

void write_transform(const Path& path, const Warp& warp, const Grid& grid) {
  Warp::Shifts shifts = Warp::through(grid, warp(Points(grid)), Affine::Identity()).shifts();
  for (int axis = 0; axis < 2; ++axis) shifts[axis].array() *= -1;
  write_nifti(path, shifts, {.vectors = true});
}

}  // namespace boldloop
