#pragma once

#include <span>

#include "base/files.hpp"
#include "imaging/warp.hpp"

/// ITK's transform files, as ANTs writes them. They lead from the fixed image's points to the
/// moving image's, in LPS millimetres.
namespace boldloop {

/// Reads affine and composite transforms (.mat, .txt, .tfm, .h5) and displacement fields (NIfTI),
/// listed as for antsApplyTransforms. The result holds for points within `grid`.
Warp read_transforms(std::span<const Path> files, const Grid& grid);

/// Writes all of `warp` as one displacement field on `grid`.
void write_transform(const Path& path, const Warp& warp, const Grid& grid);

}  // namespace boldloop
