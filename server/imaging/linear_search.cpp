#include "imaging/linear_search.hpp"

#include "imaging/itk_image.hpp"
// After ours, which settles the version of Eigen.
#include <itkAffineTransform.h>
#include <itkCorrelationImageToImageMetricv4.h>
#include <itkEuler3DTransform.h>
#include <itkRegularStepGradientDescentOptimizerv4.h>

namespace boldloop {
namespace {

using Transform = itk::MatrixOffsetTransformBase<double, 3, 3>;
using Metric = itk::CorrelationImageToImageMetricv4<ItkImage, ItkImage>;
using Optimizer = itk::RegularStepGradientDescentOptimizerv4<double>;

/// At this distance from the centre, a turn or a stretch counts like a shift.
constexpr double kRadiusMm = 60;

Optimizer::Pointer make_optimizer(double first_step, double last_step) {
  auto optimizer = Optimizer::New();
  optimizer->SetLearningRate(first_step);
  optimizer->SetMinimumStepLength(last_step);
  optimizer->SetRelaxationFactor(0.6);
  optimizer->SetGradientMagnitudeTolerance(1e-12);
  optimizer->SetNumberOfIterations(60);
  optimizer->SetDoEstimateLearningRateOnce(false);
  optimizer->SetNumberOfWorkUnits(1);
  return optimizer;
}

Image moved(Image image, const Affine& transform) {
  image.grid.index_to_world = transform * image.grid.index_to_world;
  return image;
}

/// Searches from the identity, which it also returns on failure.
Affine climb(const Image& fixed, const Image& moving, Transform& transform, Metric& metric,
             Optimizer& optimizer) {
  Affine found = Affine::Identity();
  try {
    metric.SetFixedImage(to_itk(fixed));
    metric.SetMovingImage(to_itk(moving));
    metric.SetMovingTransform(&transform);
    metric.SetUseFixedImageGradientFilter(false);
    metric.SetUseMovingImageGradientFilter(false);
    metric.SetMaximumNumberOfWorkUnits(1);
    optimizer.SetMetric(&metric);
    metric.Initialize();
    optimizer.StartOptimization();
  } catch (const itk::ExceptionObject&) {
    return found;
  }
  for (int row = 0; row < 3; ++row) {
    found.translation()[row] = transform.GetOffset()[row];
    for (int column = 0; column < 3; ++column) {
      found.linear()(row, column) = transform.GetMatrix()(row, column);
    }
  }
  return found.matrix().allFinite() ? found : Affine::Identity();
}

}  // namespace

Rigid search_rigid(const Image& fixed, const Image& moving, const Rigid& start) {
  prepare_itk();
  const Vec3 centre = fixed.grid.centre();
  const auto transform = itk::Euler3DTransform<double>::New();
  transform->SetCenter(Transform::InputPointType(centre.data()));
  Optimizer::ScalesType scales(6);  // Three angles, then three shifts.
  for (int i = 0; i < 6; ++i) scales[i] = i < 3 ? kRadiusMm * kRadiusMm : 1;
  const auto optimizer = make_optimizer(4, 0.2);
  optimizer->SetScales(scales);
  const auto metric = Metric::New();
  return start * Rigid(climb(fixed, moved(moving, start.inverse()), *transform, *metric, *optimizer)
                           .matrix());
}

Affine search_linear(const Image& fixed, const Points& points, const Image& moving,
                     const LinearSearch& search) {
  constexpr std::size_t kFewestPoints = 100;
  if (points.size() < kFewestPoints) return search.start;
  prepare_itk();
  // In a world that is centred and measured in radii, all parameters have one scale.
  const Affine to_radii =
      Eigen::Scaling(1 / kRadiusMm) * Eigen::Translation3d(-fixed.grid.centre());
  const auto samples = Metric::FixedSampledPointSetType::New();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3 point = to_radii * points[i];
    samples->SetPoint(i, Metric::FixedSampledPointSetType::PointType(point.data()));
  }
  const auto metric = Metric::New();
  metric->SetFixedSampledPointSet(samples);
  metric->SetUseSampledPointSet(true);
  const Transform::Pointer transform =
      search.rigid ? Transform::Pointer(itk::Euler3DTransform<double>::New())
                   : Transform::Pointer(itk::AffineTransform<double, 3>::New());
  const Affine found = climb(
      moved(fixed, to_radii), moved(moving, to_radii * search.start.inverse()), *transform, *metric,
      *make_optimizer(search.first_step_mm / kRadiusMm, search.last_step_mm / kRadiusMm));
  return search.start * to_radii.inverse() * found * to_radii;
}

}  // namespace boldloop
