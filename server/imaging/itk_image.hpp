#pragma once

// First, so that its include guards keep out the older Eigen that ITK bundles.
#include <Eigen/Eigenvalues>
// After Eigen.
#include <itkImage.h>

#include "imaging/image.hpp"

/// For the few source files that use ITK.
namespace boldloop {

using ItkImage = itk::Image<float, 3>;

/// Keeps ITK on the calling thread, and quiet. Call it before any other use of ITK.
void prepare_itk();

/// Stays in RAS: ITK minds its LPS convention only in files.
ItkImage::Pointer to_itk(const Image& image);

}  // namespace boldloop
