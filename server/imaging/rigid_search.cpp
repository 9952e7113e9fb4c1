#include "imaging/rigid_search.hpp"

#include <algorithm>
#include <mutex>

// First, so that its include guards keep out the older Eigen that ITK bundles.
#include <Eigen/Eigenvalues>
#include <itkCorrelationImageToImageMetricv4.h>
#include <itkEuler3DTransform.h>
#include <itkRegularStepGradientDescentOptimizerv4.h>

namespace boldloop {
namespace {

using ItkImage = itk::Image<float, 3>;
using Transform = itk::Euler3DTransform<double>;
using Metric = itk::CorrelationImageToImageMetricv4<ItkImage, ItkImage>;
using Optimizer = itk::RegularStepGradientDescentOptimizerv4<double>;

/// Stays in RAS: ITK minds its LPS convention only in files.
ItkImage::Pointer to_itk(const Image& image) {
  ItkImage::SizeType size;
  ItkImage::DirectionType direction;
  const Vec3 spacing = image.grid.spacing_mm();
  const Vec3 origin = image.grid.index_to_world.translation();
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = image.grid.size[axis];
    for (int row = 0; row < 3; ++row) {
      direction(row, axis) = image.grid.index_to_world(row, axis) / spacing[axis];
    }
  }
  auto result = ItkImage::New();
  result->SetRegions(size);
  result->SetSpacing(spacing.data());
  result->SetOrigin(origin.data());
  result->SetDirection(direction);
  result->Allocate();
  std::ranges::copy(image.values, result->GetBufferPointer());
  return result;
}

void configure_itk() {
  itk::Object::GlobalWarningDisplayOff();
  itk::MultiThreaderBase::SetGlobalDefaultThreader(itk::MultiThreaderBase::ThreaderEnum::Platform);
  itk::MultiThreaderBase::SetGlobalDefaultNumberOfThreads(1);
  Metric::New();  // The first object sets up ITK's factories, which is not safe across threads.
}

Optimizer::Pointer make_optimizer() {
  // Parameters are three angles, then three shifts. These scales make a step of 1 a millimetre
  // for both, at the radius of a head.
  constexpr double kRadiusMm = 60;
  Optimizer::ScalesType scales(6);
  for (int i = 0; i < 6; ++i) scales[i] = i < 3 ? kRadiusMm * kRadiusMm : 1;
  auto optimizer = Optimizer::New();
  optimizer->SetScales(scales);
  optimizer->SetLearningRate(4);
  optimizer->SetMinimumStepLength(0.2);
  optimizer->SetRelaxationFactor(0.6);
  optimizer->SetGradientMagnitudeTolerance(1e-12);
  optimizer->SetNumberOfIterations(60);
  optimizer->SetDoEstimateLearningRateOnce(false);
  optimizer->SetNumberOfWorkUnits(1);
  return optimizer;
}

}  // namespace

Rigid search_rigid(const Image& fixed, const Image& moving, const Rigid& start) {
  static std::once_flag configured;
  std::call_once(configured, configure_itk);

  // The start goes into the moving image's geometry, so the search begins at the identity.
  Image placed = moving;
  placed.grid.index_to_world = start.inverse() * moving.grid.index_to_world;
  const Vec3 centre = fixed.grid.centre();
  auto transform = Transform::New();
  transform->SetCenter(Transform::InputPointType(centre.data()));

  auto metric = Metric::New();
  metric->SetFixedImage(to_itk(fixed));
  metric->SetMovingImage(to_itk(placed));
  metric->SetMovingTransform(transform);
  metric->SetUseFixedImageGradientFilter(false);
  metric->SetUseMovingImageGradientFilter(false);
  metric->SetMaximumNumberOfWorkUnits(1);
  auto optimizer = make_optimizer();
  optimizer->SetMetric(metric);
  try {
    metric->Initialize();
    optimizer->StartOptimization();
  } catch (const itk::ExceptionObject&) {
    return start;
  }

  Rigid found = Rigid::Identity();
  for (int row = 0; row < 3; ++row) {
    found.translation()[row] = transform->GetOffset()[row];
    for (int column = 0; column < 3; ++column) {
      found.linear()(row, column) = transform->GetMatrix()(row, column);
    }
  }
  return found.matrix().allFinite() ? start * found : start;
}

}  // namespace boldloop
