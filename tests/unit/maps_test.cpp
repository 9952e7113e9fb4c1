#include <numeric>

#include <Eigen/Dense>

#include "imaging/masks.hpp"
#include "models/ranking.hpp"
#include "offline/maps/clusters.hpp"
#include "offline/maps/contrast.hpp"
#include "offline/maps/glm.hpp"
#include "offline/maps/kernel_map.hpp"
#include "offline/maps/local_methods.hpp"
#include "offline/maps/thresholds.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

std::vector<double> weights_of(const std::string& text,
                               const std::vector<std::string>& conditions = {"a", "b", "c"}) {
  const Eigen::VectorXd weights = parse_contrast(text, conditions);
  return {weights.begin(), weights.end()};
}

Scores centred_volumes(int count, int voxels) {
  Scores volumes = Scores::Random(count, voxels);
  volumes.rowwise() -= volumes.colwise().mean().eval();
  return volumes;
}

}  // namespace

TEST_CASE("contrasts read as people write them") {
  for (const char* text :
       {"(a + b) / 2 - c", "0.5*A+.5 b \u2212 C", "a/2 + b*0.5 > c", "-c + 0.5 * (a+b)"}) {
    CHECK(weights_of(text) == std::vector{0.5, 0.5, -1.0});
  }
  CHECK(weights_of("a - rest") == std::vector{1.0, 0.0, 0.0});
  CHECK(weights_of("2-back - 0-back", {"0-back", "2-back"}) == std::vector{-1.0, 1.0});
  CHECK(weights_of("2 - 2*1", {"1", "2"}) == std::vector{-2.0, 1.0});
  CHECK(weights_of("Left Hand-rest", {"left_hand", "rest"}) == std::vector{1.0, -1.0});
  CHECK_THAT(error_of([] { weights_of("a - cat"); }),
             says("no event is called \"cat\". The conditions are a, b, c"));
  CHECK_THAT(error_of([] { weights_of("3 - 1", {"1", "2"}); }), says("called \"3\""));
  for (const char* text : {"", "a -", "a - a", "(a - b", "a / 0", "a * b", "a b", "a - b)"}) {
    CHECK_THAT(error_of([&] { weights_of(text); }), says("the contrast"));
  }
}

TEST_CASE("the steerable filters sum to the Gaussian") {
  const Grid grid = centred_grid({9, 8, 7}, {3, 3, 3.5});
  const MaskedGrid masked(grid, voxels_above(Image(grid, 1), 0));
  const Matrix rows = Matrix::Random(static_cast<Eigen::Index>(grid.voxel_count()), 5);
  Matrix sum = Matrix::Zero(rows.rows(), rows.cols());
  for (const Filter& filter : steerable_filters(grid, 6)) sum += masked.apply(filter, rows);
  CHECK(sum.isApprox(masked.apply(gaussian_filter(grid, 6), rows), 1e-5F));
}

TEST_CASE("one filter gives the inner products of all seven filtered copies") {
  const Grid grid = centred_grid({11, 11, 11}, {3, 3, 3});
  const MaskedGrid masked(grid, voxels_above(Image(grid, 1), 0));
  Matrix rows = Matrix::Random(static_cast<Eigen::Index>(grid.voxel_count()), 6);
  for (int voxel = 0; voxel < rows.rows(); ++voxel) {  // Nothing is filtered out of the grid.
    if (grid.position_of(voxel).cwiseAbs().maxCoeff() > 10) rows.row(voxel).setZero();
  }
  const auto filters = steerable_filters(grid, 6);
  Matrix expected = Matrix::Zero(6, 6);
  for (const Filter& filter : filters)
    expected += gram_matrix(masked.apply(filter, rows).transpose());
  const Matrix half = masked.quadratic_form(half_of(summed_autocorrelation(filters)), rows);
  CHECK(expected.isApprox(half + half.transpose(), 2e-3F));
}

TEST_CASE("the linear kernel's two reconstructions differ by the number of volumes") {
  const Scores volumes = centred_volumes(30, 200);
  const Scores products = volumes * volumes.transpose();
  const Scores regressor = centred_volumes(30, 1).transpose();
  const Scores by_derivative = volume_weights(products, regressor, {});
  const Scores by_inverse =
      volume_weights(products, regressor, {.reconstruction = Reconstruction::pseudo_inverse});
  CHECK(by_derivative.isApprox(30 * by_inverse, 1e-9));
  const Eigen::MatrixXd ridge =
      products / products.diagonal().mean() + Eigen::MatrixXd::Identity(30, 30);
  CHECK((by_inverse * ridge).isApprox(regressor, 1e-9));
  const Scores square = volume_weights(products, regressor, {.kernel = &cca_kernels()[5]});
  CHECK(square.isApprox(by_derivative, 1e-9));
}

TEST_CASE("each kernel's slopes are those of its values") {
  REQUIRE(cca_kernels().size() == 8);
  const Eigen::VectorXd other = Eigen::VectorXd::Random(5) / 2;
  const Eigen::VectorXd own = Eigen::VectorXd::Random(5) / 2;
  const Eigen::VectorXd step = Eigen::VectorXd::Random(5) * 1e-6;
  for (const Kernel& kernel : cca_kernels()) {
    const auto at = [&](const Eigen::VectorXd& first) {
      return kernel.at(first.dot(other), (first - other).squaredNorm(),
                       kernel.spread({0.6, 0.3, 0.7}));
    };
    const double expected =
        (at(own).by_product * other + 2 * at(own).by_distance * (own - other)).dot(step);
    CHECK((at(own + step).value - at(own - step).value) / 2 ==
          Approx(expected).margin(1e-13).epsilon(1e-5));
  }
}

TEST_CASE("shuffling keeps both classes, and swaps opposite ranks") {
  CHECK(shuffle_by_rank({4, 0, 2, 5, 1, 3}, 3) == Indices{0, 1, 4, 5, 2, 3});
}

TEST_CASE("the partial ROC area is 1 for the truth, and 0.05 for chance or ties") {
  std::vector<bool> truth(40000);
  std::fill_n(truth.begin(), 4000, true);
  const Eigen::ArrayXf falling = Eigen::ArrayXf::LinSpaced(40000, 1, 0);
  CHECK(partial_roc_area(falling, truth) == Approx(1));
  CHECK(partial_roc_area(-falling, truth) == 0);
  CHECK(partial_roc_area(Eigen::ArrayXf::Zero(40000), truth) == Approx(0.05));
  CHECK(partial_roc_area(Eigen::ArrayXf::Random(40000), truth) == Approx(0.05).margin(0.01));
}

TEST_CASE("the constrained correlation is the best of every choice of filters") {
  const Eigen::MatrixXf series =
      Eigen::MatrixXf::Random(60, 7) + 1.5F * Eigen::VectorXf::Random(60).replicate(1, 7);
  const LocalGram gram = series.transpose() * series;
  const LocalProducts products =
      series.transpose() * Eigen::MatrixXf::Random(60, 20).colwise().normalized();
  const Eigen::RowVectorXf found = best_nonnegative_correlation(gram, products);
  for (int column = 0; column < products.cols(); ++column) {
    float best = 0;
    for (unsigned subset = 1; subset < 128; ++subset) {
      Indices used;
      for (int i = 0; i < 7; ++i) {
        if ((subset >> i & 1U) != 0) used.push_back(i);
      }
      const Eigen::VectorXf own = products(used, column);
      const Eigen::VectorXf weights = Eigen::MatrixXf(gram(used, used)).ldlt().solve(own);
      if (weights.minCoeff() >= 0) best = std::max(best, std::sqrt(weights.dot(own)));
    }
    CHECK(found[column] == Approx(best).margin(2e-3));
  }
}

TEST_CASE("t becomes z, and thresholds are the textbook's") {
  const Eigen::ArrayXf z = t_to_z(Eigen::Array4f(2.228F, -2.228F, 0, 1e6F), 10);
  CHECK(z[0] == Approx(1.96).margin(1e-3));
  CHECK((z[1] == -z[0] && z[2] == 0 && std::isfinite(z[3])));
  // Tails of 0.001, 0.02, 0.045 and 0.5, against limits of 0.0125, 0.025, 0.0375 and 0.05.
  const Thresholds found = normal_thresholds(Eigen::Array4f(3.09F, 2.054F, 1.695F, 0), 0.05);
  CHECK(found.uncorrected == Approx(1.645).margin(1e-3));
  CHECK(found.fdr == Approx(2.054).margin(1e-3));
  CHECK(found.fwe == Approx(2.241).margin(1e-3));
}

TEST_CASE("clusters join by faces, and are ranked by their peaks") {
  Image scores(centred_grid({5, 5, 1}, {2, 2, 2}));
  const VoxelList voxels{0, 1, 7, 8, 13, 24};
  scores.array()(voxels) = Eigen::Array<float, 6, 1>(5, 9, 6, 7, 6, 20);
  const auto clusters = find_clusters(scores, voxels, 2);
  REQUIRE(clusters.size() == 2);
  CHECK(
      (clusters[0].peak == 9 && clusters[0].voxels.size() == 2 && clusters[1].voxels.size() == 3));
  CHECK(clusters[0].peak_mm == Vec3(-2, -4, 0));
}

TEST_CASE("a dash in the name of a condition is no minus, however many conditions there are") {
  const std::vector<std::string> conditions{"a", "b", "c", "d", "e", "f",       "g",
                                            "h", "i", "j", "k", "l", "a\u2013b"};
  std::vector<double> expected(conditions.size());
  expected.back() = 1;
  CHECK(weights_of("a\u2013b", conditions) == expected);
}

}  // namespace boldloop::test
