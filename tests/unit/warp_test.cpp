#include "imaging/warp.hpp"

#include "imaging/masks.hpp"
#include "imaging/transform_file.hpp"
#include "offline/simulated_cohort.hpp"
#include "signal/projector.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

const SimulatedPerson& person() {
  static const SimulatedPerson mirrored =
      SimulatedPerson::make(std::mt19937_64(5), true);  // NOLINT(cert-*)
  return mirrored;
}

float farthest_mm(const Points& a, const Points& b) {
  return (a.matrix() - b.matrix()).rowwise().norm().maxCoeff();
}

}  // namespace

TEST_CASE("a warp survives its inverse and its file") {
  const Warp& warp = person().from_common;
  const Grid grid = centred_grid({20, 24, 16}, {5, 5, 5});
  const Points points(grid);
  CHECK(farthest_mm(warp(points), points.moved(mirror())) > 8);
  CHECK(farthest_mm(warp.inverse(centred_grid({100, 100, 90}, {1.5, 1.5, 1.5}))(warp(points)),
                    points) < 0.3);

  const TemporaryFolder folder;
  const std::array file{folder / "warp.nii.gz"};
  write_transform(file[0], warp, grid);
  CHECK(farthest_mm(read_transforms(file, grid)(points), warp(points)) < 1e-3);
}

TEST_CASE("the Jacobian shows a fold") {
  const Grid grid = centred_grid({10, 10, 10}, {2, 2, 2});
  const VoxelList all = voxels_above(Image(grid, 1), 0);
  for (const double stretch : {0.5, -0.5}) {
    const Points targets = Points(grid).moved(Affine(Eigen::Scaling(1.0, stretch, 1.0)));
    CHECK(Warp::through(grid, targets, Affine::Identity()).least_jacobian(grid, all) ==
          Approx(stretch));
  }
}

TEST_CASE("weights carried by a warp give what the warped volume would, outside the lesion") {
  ModelSpace space{Image(centred_grid({20, 24, 16}, {4, 4, 4}), 1)};
  const Grid& grid = space.reference.grid;
  space.mask = voxels_above(space.reference, 0);
  Matrix weights = Matrix::Random(1, std::ssize(space.mask));
  const auto adaptation = std::make_shared<Adaptation>(
      Adaptation{.warp = person().from_common, .lesion = {3, 500, 501}});
  auto volume = std::make_shared<Image>(person().head.anatomy());
  volume->array() += 1;
  const Placement placement{.image = volume, .adaptation = adaptation};
  Projector projector(space, weights.sparseView());
  const double lost = 1 - projector.carry_to(placement).spared.least;
  CHECK(lost == Approx(weights(0, adaptation->lesion).cwiseAbs().sum() / weights.cwiseAbs().sum())
                    .margin(1e-5));
  weights(0, adaptation->lesion).setZero();
  const Image warped = resample(*volume, grid, adaptation->warp).image;
  CHECK(projector.project(placement)[0] ==
        Approx(weights.row(0).dot(warped.array().matrix())).margin(1));
}

}  // namespace boldloop::test
