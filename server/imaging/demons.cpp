#include "imaging/demons.hpp"

#include "imaging/itk_image.hpp"
#include "imaging/smoothing.hpp"
// After ours, which settles the version of Eigen.
#include <itkDiffeomorphicDemonsRegistrationFilter.h>
#include <itkGaussianOperator.h>

namespace boldloop {
namespace {

using Field = itk::Image<itk::Vector<float, 3>, 3>;

/// Smooths each step with ITK's kernel but our convolution, which is many times faster.
class Demons : public itk::DiffeomorphicDemonsRegistrationFilter<ItkImage, ItkImage, Field> {
 public:
  Demons(const Grid& grid, double sigma_voxels) : component_(grid) {
    itk::GaussianOperator<float, 1> kernel;
    kernel.SetVariance(sigma_voxels * sigma_voxels);
    kernel.SetMaximumError(GetMaximumError());
    kernel.CreateDirectional();
    blur_ = Blur::with_taps({kernel.Begin(), kernel.End()});
  }

 protected:
  void SmoothUpdateField() override {
    auto* const steps = GetUpdateBuffer()->GetBufferPointer();
    const std::size_t count = component_.values.size();
    for (int axis = 0; axis < 3; ++axis) {
      for (std::size_t i = 0; i < count; ++i) component_.values[i] = steps[i][axis];
      blur_.apply(component_, smoothed_);
      for (std::size_t i = 0; i < count; ++i) steps[i][axis] = smoothed_.values[i];
    }
  }

 private:
  Blur blur_;
  Image component_;
  Image smoothed_;
};

}  // namespace

Warp run_demons(const Image& fixed, const Image& moving, int steps, double smoothing_mm) {
  prepare_itk();
  // As ITK's own New(), which takes no arguments.
  const itk::SmartPointer<Demons> demons =
      new Demons(fixed.grid, smoothing_mm / fixed.grid.spacing_mm()[0]);
  demons->UnRegister();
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
  demons->Update();

  const auto* field = demons->GetOutput()->GetBufferPointer();
  Warp::Shifts shifts{Image(fixed.grid), Image(fixed.grid), Image(fixed.grid)};
  for (std::size_t voxel = 0; voxel < fixed.values.size(); ++voxel) {
    for (int axis = 0; axis < 3; ++axis) shifts[axis].values[voxel] = field[voxel][axis];
  }
  return Warp(Affine::Identity(), std::move(shifts));
}

}  // namespace boldloop
