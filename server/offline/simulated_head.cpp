#include "offline/simulated_head.hpp"

#include <numbers>
#include <random>

#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

using Field = Eigen::ArrayXf;
using Positions = Eigen::Array<float, Eigen::Dynamic, 3>;

Vec3 normal_vector(std::mt19937_64& random) {
  std::normal_distribution<double> normal;
  Vec3 vector;
  for (double& value : vector) value = normal(random);
  return vector;
}

/// 1 on the surface of an ellipsoid, 0 at its centre.
Field radius(const Positions& at, const Vec3& centre, const Vec3& radii) {
  Field squared = Field::Zero(at.rows());
  for (int axis = 0; axis < 3; ++axis) {
    squared += ((at.col(axis) - centre[axis]) / radii[axis]).square();
  }
  return squared.sqrt();
}

/// Rises smoothly from 0 to 1 as `value` passes zero.
Field step(const Field& value, float width) { return 0.5F + 0.5F * (value / width).tanh(); }

/// Band-limited noise of unit variance.
Field ripples(const Grid& grid, double sigma_mm, std::mt19937_64& random) {
  Image noise(grid);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (float& value : noise.values) value = uniform(random);
  const Field band = Blur::gaussian(grid, sigma_mm, Blur::Edge::zero)(noise).array() -
                     Blur::gaussian(grid, 2 * sigma_mm, Blur::Edge::zero)(noise).array();
  return band / std::sqrt(band.square().mean());
}

Field symmetric(const Field& field, const Grid& grid) {
  const auto rows = field.reshaped(grid.size[0], field.size() / grid.size[0]);
  return (rows + rows.colwise().reverse()).reshaped() / std::numbers::sqrt2_v<float>;
}

/// At two sites in each hemisphere, the conditions lie 8 mm apart. Their order differs between the
/// hemispheres, and their place by a millimetre between people.
Field patches(const Positions& at, const Vec3& size, int condition, std::mt19937_64& random) {
  Field response = Field::Zero(at.rows());
  for (const Vec3& site : {Vec3(0.55, -0.5, -0.2), Vec3(0.45, -0.15, 0.55)}) {
    for (const int side : {-1, 1}) {
      const double angle = 2 * std::numbers::pi * (condition + (side > 0 ? 1 : 0)) / 3;
      const Vec3 centre =
          (site.cwiseProduct(size) + 4.6 * Vec3(std::cos(angle), std::sin(angle), 0))
              .cwiseProduct(Vec3(side, 1, 1)) +
          0.6 * normal_vector(random);
      response += 2 * (-radius(at, centre, Vec3::Constant(5)).square().min(30)).exp();
    }
  }
  return response;
}

}  // namespace

Grid centred_grid(const std::array<int, 3>& size, const Vec3& spacing_mm) {
  Grid grid{.size = size, .index_to_world = Affine(Eigen::Scaling(spacing_mm))};
  grid.index_to_world.translation() = -grid.centre();
  return grid;
}

SimulatedHead::SimulatedHead(std::uint64_t person, Kind kind)
    : anatomy_(centred_grid({96, 112, 88}, Vec3::Constant(2))) {
  const Grid grid = anatomy_.grid;
  const bool alike = kind != Kind::individual;
  std::mt19937_64 random(alike ? 1 : person);
  const Positions at = Points(grid).matrix();

  const auto shared = [&](const Field& field) { return alike ? symmetric(field, grid) : field; };
  const Vec3 size = Vec3(64, 80, 52) + 2.5 * normal_vector(random).cwiseMin(2).cwiseMax(-2);
  // Narrower at the front and flatter below, so that no rotation maps the head onto itself.
  Positions egg = at;
  egg.col(0) *= 1 + 0.0015F * at.col(1);
  egg.col(2) *= 1 + 0.25F * step(-at.col(2), 10) * step(at.col(1), 25);
  const Field depth =
      1 - radius(egg, Vec3::Zero(), size) + 0.015F * shared(ripples(grid, 9, random));
  const Field brain = step(depth, 0.015F);
  std::mt19937_64 everybody;  // NOLINT(cert-*): the main folds are the same in all people.
  std::mt19937_64 own(person);
  Field folds = (alike ? 0.75F : 0.4F) * shared(ripples(grid, 3, everybody));
  if (kind != Kind::common)
    folds += (alike ? 0.66F : 0.92F) * ripples(grid, 3, alike ? own : random);
  const Field grey = step(folds + 1 - 3.5F * depth, 0.4F);
  Field fluid = step(folds - 1 - 2 * depth, 0.3F);
  const Vec3 ventricle = Vec3(6, 24, 9) + normal_vector(random).cwiseMin(2).cwiseMax(-2);
  for (const double side : {-1.0, 1.0}) {
    const Vec3 centre = Vec3(11 * side, -4, 6) + normal_vector(random);
    fluid = fluid.max(step(1 - radius(at, centre, ventricle), 0.15F));
  }
  const Field scalp = (-((depth + 0.17F) / 0.04F).square()).exp();
  anatomy_.array() = brain * (700 + 230 * grey + 380 * fluid) + 220 * scalp;

  if (alike) {
    for (int condition = 0; condition < kConditions; ++condition) {
      responses_.emplace_back(grid).array() = brain * patches(at, size, condition, own);
    }
    return;
  }
  // Two sites for each condition, as shares of the brain's radii.
  const std::array<Vec3, kConditions> sites{Vec3(0.58, -0.42, -0.3), Vec3(0.3, -0.7, 0.05),
                                            Vec3(0.55, -0.1, 0.55)};
  for (const Vec3& site : sites) {
    Image response(grid);
    for (const double side : {-1.0, 1.0}) {
      const Vec3 centre =
          site.cwiseProduct(size).cwiseProduct(Vec3(side, 1, 1)) + 2 * normal_vector(random);
      response.array() += brain * (-radius(at, centre, Vec3::Constant(9)).square().min(30)).exp();
    }
    responses_.push_back(std::move(response));
  }
}

Image SimulatedHead::injure(Image region) {
  constexpr float kFluid = 1300;
  region.array() *= (anatomy_.array() > 400).cast<float>();
  anatomy_.array() += region.array() * (kFluid - anatomy_.array());
  for (Image& response : responses_) response.array() *= 1 - region.array();
  return region;
}

void SimulatedHead::deform(const Warp& to_old) {
  anatomy_ = resample(anatomy_, anatomy_.grid, to_old).image;
  for (Image& response : responses_) response = resample(response, response.grid, to_old).image;
}

}  // namespace boldloop
