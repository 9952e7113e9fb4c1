#include "imaging/masks.hpp"
#include "imaging/realigner.hpp"
#include "imaging/registration.hpp"
#include "imaging/spatial_operator.hpp"
#include "support.hpp"

namespace boldloop::test {

TEST_CASE("the spatial operator and its adjoint give the same projection") {
  const Grid grid = centred_grid({13, 9, 7}, {2, 3, 4});
  Image noise(grid);
  noise.array().setRandom();
  const VoxelList mask = voxels_above(noise, -0.3F);
  SpatialOperator smoothing(grid, mask, GENERATE(0.0, 4.0, 12.0));
  const Eigen::VectorXf data = Eigen::VectorXf::Random(std::ssize(mask));
  const Eigen::VectorXf weights = Eigen::VectorXf::Random(std::ssize(mask));
  Eigen::VectorXf smoothed = data;
  Eigen::VectorXf carried = weights;
  smoothing.apply(span_of(smoothed));
  smoothing.adjoint(span_of(carried));
  CHECK(weights.dot(smoothed) == Approx(carried.dot(data)).margin(1e-4));
}

TEST_CASE("smoothing has the stated width") {
  Image point(centred_grid({41, 21, 11}, {1, 2, 4}));
  point.values[point.values.size() / 2] = 1;
  const Image spread = Blur::gaussian(point.grid, 8 / kFwhmPerSigma, Blur::Edge::zero)(point);
  const std::size_t centre = point.values.size() / 2;
  for (const std::size_t four_mm :
       {std::size_t{4}, 2 * point.grid.stride(1), point.grid.stride(2)}) {
    CHECK(spread.values[centre + four_mm] / spread.values[centre] == Approx(0.5).margin(1e-4));
  }
}

TEST_CASE("sampling is exact on a ramp and clamps outside") {
  Image ramp(centred_grid({7, 5, 3}, {2, 3, 4}));
  const Vec3 slope(1, -2, 0.5);
  for (std::size_t i = 0; i < ramp.values.size(); ++i) {
    ramp.values[i] = static_cast<float>(slope.dot(ramp.grid.position_of(i)));
  }
  Eigen::MatrixX3f positions = 4 * Eigen::MatrixX3f::Random(38, 3);
  positions.row(37) << 100, 0, 0;
  const Points points(positions);
  std::vector<float> values(points.size());
  std::vector<float> inside(points.size());
  points.sample(ramp, Affine::Identity(), values, inside);
  for (int i = 0; i < 37; ++i) CHECK(values[i] == Approx(slope.dot(points[i])).margin(1e-4));
  CHECK(values.back() == Approx(6));
  CHECK(inside.front() == 1);
  CHECK(inside.back() == 0);
}

TEST_CASE("cubic sampling is exact for a cubic") {
  const auto cubic = [](const Vec3& at) {
    return at.x() * at.x() * at.x() - at.y() * at.y() * at.z();
  };
  Image image(centred_grid({8, 8, 8}, {1, 1, 1}));
  for (std::size_t i = 0; i < image.values.size(); ++i)
    image.values[i] = static_cast<float>(cubic(image.grid.position_of(i)));
  const Points points(2 * Eigen::MatrixX3f::Random(20, 3));
  const Eigen::ArrayXf values = sample_cubic(image, points);
  for (int i = 0; i < 20; ++i) CHECK(values[i] == Approx(cubic(points[i])).margin(1e-4));
}

TEST_CASE("the realigner recovers known motion whatever the gain") {
  ScanSetup setup = quick_scan(1);
  if (GENERATE(false, true)) setup.grid = centred_grid({127, 141, 90}, {1.5, 1.5, 1.5});
  const SimulatedRun still(head(), setup);
  setup.seed = 2;
  setup.position = {{1.2, -0.8, 1.5}, {0.02, -0.01, 0.015}};
  setup.gain = 1.7;
  const SimulatedRun moved(head(), setup);
  const Realignment fit = Realigner(still.render(10)).align(moved.render(10));
  CHECK(fit.converged);
  CHECK(fit.gain == Approx(1.7).margin(0.02));
  CHECK(displacement_mm(fit.motion, moved.pose(10) * still.pose(10).inverse(), setup.grid) < 0.15);
}

TEST_CASE("registration finds a far pose on another grid and tells two people apart") {
  const SimulatedRun first(head(), quick_scan(1));
  ScanSetup setup{.grid = centred_grid({80, 80, 50}, {2.5, 2.5, 3}), .seed = 2};
  setup.position = {{12, -9, 8}, {0.25, -0.1, 0.3}};
  const SimulatedRun later(head(), setup);
  const Registration same = register_rigid(first.render(10), later.render(10));
  CHECK(same.similarity > kSameHeadSimilarity);
  CHECK(displacement_mm(same.fixed_to_moving, later.pose(10) * first.pose(10).inverse(),
                        setup.grid) < 0.3);
  CHECK(register_rigid(first.render(10), SimulatedRun(head(2), setup).render(10)).similarity < 0.6);
}

TEST_CASE("motion parameters have the documented signs") {
  const Grid grid = centred_grid({10, 10, 10}, {-3, 3, 3});
  const Rigid turn = HeadMotion{{1, 0, 0}, {0, 0, 0.1}}.to_rigid(grid);
  CHECK((turn * Vec3::Zero()).x() == Approx(1));
  CHECK((turn * Vec3(50, 0, 0)).y() == Approx(50 * std::sin(0.1)));
  CHECK(HeadMotion::of(turn, grid).rotation_rad.z() == Approx(0.1));
  CHECK(framewise_displacement_mm({}, HeadMotion::of(turn, grid)) == Approx(6));
}

}  // namespace boldloop::test
