#include "offline/simulated_cohort.hpp"

#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

Warp random_warp(std::mt19937_64& random) {
  constexpr double kSmoothnessMm = 20;
  constexpr float kRmsMm = 4.5;
  std::normal_distribution<float> normal;
  std::uniform_real_distribution<double> uniform(-1, 1);
  const Grid grid = centred_grid({36, 36, 36}, Vec3::Constant(8));
  Warp::Shifts shifts;
  for (Image& shift : shifts) {
    shift = Image(grid);
    for (float& value : shift.values) value = normal(random);
    shift = Blur::gaussian(grid, kSmoothnessMm, Blur::Edge::zero)(shift);
    shift.array() *= kRmsMm / std::sqrt(shift.array().square().mean());
  }
  Vec3 scales;
  for (double& scale : scales) scale = 1 + 0.08 * uniform(random);
  return Warp(Affine(Eigen::Scaling(scales)), shifts);
}

/// In the territory of the left middle cerebral artery.
Image random_lesion(const Grid& grid, std::mt19937_64& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  const Vec3 centre{-38 + 4 * uniform(random), 2 + 14 * uniform(random), 10 + 6 * uniform(random)};
  const Eigen::MatrixX3f at =
      Points(grid)
          .moved(Eigen::Scaling(1 / 24.0, 1 / 38.0, 1 / 28.0) * Eigen::Translation3d(-centre))
          .matrix();
  Image lesion(grid);
  lesion.array() = (at.rowwise().squaredNorm().array() < 1).cast<float>();
  return lesion;
}

}  // namespace

SimulatedPerson SimulatedPerson::make(std::mt19937_64 random, std::optional<bool> affected_right) {
  SimulatedHead head(random(), SimulatedHead::Kind::cohort);
  const Grid grid = head.anatomy().grid;
  const Warp from_common =
      random_warp(random).then(affected_right.value_or(false) ? mirror() : Affine::Identity());
  Image lesion(grid);
  if (affected_right) lesion = head.injure(random_lesion(grid, random));
  const Warp to_common = from_common.inverse(grid.coarsened(4));
  head.deform(to_common);
  return {std::move(head), from_common, resample(lesion, grid, to_common).image};
}

void use_second_scanner(ScanSetup& setup) {
  setup.grid = centred_grid({56, 56, 25}, {3.6, 3.6, 4});
  setup.repetition_time_s *= 1.25;
  setup.gain *= 3;
}

}  // namespace boldloop
