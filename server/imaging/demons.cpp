#include "imaging/demons.hpp"

#include "imaging/itk_image.hpp"
// After ours, which settles the version of Eigen.
#include <itkDiffeomorphicDemonsRegistrationFilter.h>

namespace boldloop {

Warp run_demons(const Image& fixed, const Image& moving, int steps, double smoothing_mm) {
  using Field = itk::Image<itk::Vector<float, 3>, 3>;
  using Demons = itk::DiffeomorphicDemonsRegistrationFilter<ItkImage, ItkImage, Field>;
  prepare_itk();
  const auto demons = Demons::New();
  demons->SetFixedImage(to_itk(fixed));
  demons->SetMovingImage(to_itk(moving));
  demons->SetNumberOfIterations(steps);
  demons->SetMaximumRMSError(0);
  demons->SetNumberOfWorkUnits(1);
  // Steps of at most half a voxel are their own exponential.
  demons->SetMaximumUpdateStepLength(0.5);
  demons->UseFirstOrderExpOn();
  demons->SmoothDisplacementFieldOff();
  demons->SmoothUpdateFieldOn();
  demons->SetUpdateFieldStandardDeviations(smoothing_mm / fixed.grid.spacing_mm()[0]);
  demons->Update();

  const auto* field = demons->GetOutput()->GetBufferPointer();
  Warp::Shifts shifts{Image(fixed.grid), Image(fixed.grid), Image(fixed.grid)};
  for (std::size_t voxel = 0; voxel < fixed.values.size(); ++voxel) {
    for (int axis = 0; axis < 3; ++axis) shifts[axis].values[voxel] = field[voxel][axis];
  }
  return Warp(Affine::Identity(), std::move(shifts));
}

}  // namespace boldloop
