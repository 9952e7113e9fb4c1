#include "offline/maps/glm.hpp"

#include <algorithm>

#include <Eigen/Cholesky>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include "base/parallel.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

constexpr Eigen::Index kBlock = 512;

/// Each row becomes the sum of its two neighbours.
Eigen::MatrixXd neighbour_sums(const Eigen::MatrixXd& columns) {
  const Eigen::Index inner = columns.rows() - 1;
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(columns.rows(), columns.cols());
  sums.topRows(inner) += columns.bottomRows(inner);
  sums.bottomRows(inner) += columns.topRows(inner);
  return sums;
}

/// What a design needs at each AR(1) coefficient, in steps of 0.01.
struct NoiseModels {
  struct Step {
    float rho = 0;
    /// The lag-1 autocorrelation that the residuals then show on average.
    float apparent = 0;
    /// Of the basis's coefficients, for noise of unit innovations.
    Eigen::MatrixXf covariance;
  };

  std::vector<Step> steps;

  NoiseModels(const Eigen::MatrixXd& basis, bool plain) {
    const Eigen::Index volumes = basis.rows();
    const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(volumes, volumes);
    const Eigen::MatrixXd residual = identity - basis * basis.transpose();
    Eigen::MatrixXd lagged = neighbour_sums(residual);
    lagged -= basis * (basis.transpose() * lagged);
    Eigen::MatrixX2d by_lag(volumes, 2);
    for (Eigen::Index lag = 0; lag < volumes; ++lag) {
      by_lag.row(lag) << residual.diagonal(lag).sum(), lagged.diagonal(lag).sum() / 2;
    }
    by_lag.bottomRows(volumes - 1) *= 2;
    const Eigen::MatrixXd neighbours = basis.transpose() * neighbour_sums(basis);
    const Eigen::MatrixXd ends = basis.row(0).transpose() * basis.row(0) +
                                 basis.bottomRows(1).transpose() * basis.bottomRows(1);
    const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(basis.cols(), basis.cols());
    for (int hundredths = -60; hundredths <= 95; ++hundredths) {
      const double rho = hundredths / 100.0;
      Eigen::RowVector2d expected = Eigen::RowVector2d::Zero();
      for (Eigen::Index lag = volumes - 1; lag >= 0; --lag)
        expected = rho * expected + by_lag.row(lag);
      const Eigen::MatrixXd precision =
          (1 + rho * rho) * unit - rho * neighbours - rho * rho * ends;
      steps.push_back({static_cast<float>(rho),
                       static_cast<float>(plain ? rho : expected[1] / expected[0]),
                       precision.ldlt().solve(unit).cast<float>()});
    }
  }

  [[nodiscard]] const Step& nearest(float apparent) const {
    const auto above =
        std::ranges::lower_bound(steps.begin() + 1, steps.end() - 1, apparent, {}, &Step::apparent);
    return above->apparent - apparent < apparent - above[-1].apparent ? *above : above[-1];
  }
};

/// The whitened fit needs only these sums of the ordinary one, so the data are never whitened.
/// Each has a column for each voxel.
struct OrdinaryFit {
  Eigen::ArrayXf level;
  Eigen::ArrayXf effect;
  /// Of the residuals: their squares, their products at lag 1, the first and the last of them, and
  /// their products with each neighbour of each column of the basis.
  Eigen::ArrayXf squares;
  Eigen::ArrayXf lagged;
  Eigen::Matrix2Xf ends;
  Eigen::MatrixXf beside;

  explicit OrdinaryFit(const MapRun& run)
      : level(run.values.cols()),
        effect(level.size()),
        squares(level.size()),
        lagged(level.size()),
        ends(2, level.size()),
        beside(run.reduced.basis.cols(), level.size()) {
    const Matrix basis = run.reduced.basis.cast<float>();
    const Matrix transposed = basis.transpose();
    const Matrix neighbours = neighbour_sums(run.reduced.basis).transpose().cast<float>();
    const Eigen::Index last = basis.rows() - 1;
    parallel_blocks(level.size(), kBlock, [&](Eigen::Index first, Eigen::Index count) {
      Matrix residuals = run.values.middleCols(first, count);
      const Eigen::RowVectorXf means = column_sums(residuals) / static_cast<float>(basis.rows());
      residuals.rowwise() -= means;
      const Matrix coefficients = product(transposed, residuals);
      residuals -= product(basis, coefficients);
      level.segment(first, count) = means;
      effect.segment(first, count) = coefficients.row(0);
      squares.segment(first, count) = column_sums(residuals.cwiseAbs2());
      lagged.segment(first, count) =
          column_sums(residuals.topRows(last).cwiseProduct(residuals.bottomRows(last)));
      ends.middleCols(first, count) << residuals.row(0), residuals.row(last);
      beside.middleCols(first, count) = product(neighbours, residuals);
    });
    // All that varies below this is rounding.
    squares *= (squares > 1e-11F * static_cast<float>(basis.rows()) * level.square()).cast<float>();
  }
};

Eigen::ArrayXf autocorrelations(const OrdinaryFit& fit, const ModelSpace& space, bool plain) {
  constexpr double kPoolingFwhmMm = 10;
  Eigen::ArrayXf own = (fit.squares > 0).select(fit.lagged / fit.squares, 0);
  if (plain) return own;
  Image varies(space.reference.grid);
  varies.array()(space.mask) = (fit.squares > 0).cast<float>();
  return weighted_blur(as_image(space, own), varies, kPoolingFwhmMm / kFwhmPerSigma)
      .array()(space.mask);
}

/// Adds one run's estimates and their variances, weighted by how well its design can show them.
void add_run(const MapRun& run, const ModelSpace& space, bool plain, Eigen::ArrayXf& effects,
             Eigen::ArrayXf& variances) {
  const Eigen::MatrixXd& basis = run.reduced.basis;
  const NoiseModels noise(basis, plain);
  const OrdinaryFit fit(run);
  const Eigen::ArrayXf apparent = autocorrelations(fit, space, plain);
  Eigen::MatrixX2f basis_ends(basis.cols(), 2);
  basis_ends << basis.topRows(1).transpose().cast<float>(),
      basis.bottomRows(1).transpose().cast<float>();
  const auto freedoms = static_cast<float>(basis.rows() - basis.cols());
  parallel_blocks(effects.size(), kBlock, [&](Eigen::Index first, Eigen::Index count) {
    Eigen::VectorXf pull(basis.cols());
    Eigen::VectorXf change(basis.cols());
    for (Eigen::Index i = first; i < first + count; ++i) {
      if (fit.squares[i] == 0) continue;
      const NoiseModels::Step& model = noise.nearest(apparent[i]);
      const float rho = model.rho;
      pull = -rho * fit.beside.col(i) - rho * rho * basis_ends.lazyProduct(fit.ends.col(i));
      change.noalias() = model.covariance * pull;
      const float whitened = (1 + rho * rho) * fit.squares[i] - 2 * rho * fit.lagged[i] -
                             rho * rho * fit.ends.col(i).squaredNorm() - pull.dot(change);
      // Data whose mean is removed already are scaled by their noise.
      const float scale = static_cast<float>(100 / run.reduced.scale) /
                          std::max(std::abs(fit.level[i]), std::sqrt(fit.squares[i] / freedoms));
      effects[i] += scale * (fit.effect[i] + change[0]);
      variances[i] += scale * scale * model.covariance(0, 0) * std::max(whitened, 0.0F) / freedoms;
    }
  });
}

}  // namespace

Eigen::ArrayXf t_to_z(const Eigen::ArrayXf& t, int degrees_of_freedom) {
  // Interpolated in asinh(t), where the curve is nearly straight.
  constexpr int kKnots = 400;
  constexpr double kSmallestTail = 1e-300;
  const Eigen::ArrayXf places = (t.abs() + (t.square() + 1).sqrt()).log();
  const double step = std::max<double>(places.maxCoeff(), 1) / (kKnots - 2);
  const boost::math::students_t student(degrees_of_freedom);
  Eigen::ArrayXd knots(kKnots);
  for (int i = 0; i < kKnots; ++i) {
    const double tail = cdf(complement(student, std::sinh(i * step)));
    knots[i] = quantile(complement(boost::math::normal(), std::max(tail, kSmallestTail)));
  }
  return t.sign() * places.unaryExpr([&](float place) {
    const auto knot = static_cast<int>(place / step);
    return static_cast<float>(std::lerp(knots[knot], knots[knot + 1], place / step - knot));
  });
}

GlmMaps fit_glm(const MapData& data, bool plain_noise) {
  Eigen::ArrayXf effects = Eigen::ArrayXf::Zero(std::ssize(data.space.mask));
  Eigen::ArrayXf variances = effects;
  GlmMaps maps;
  for (const MapRun& run : data.runs) {
    add_run(run, data.space, plain_noise, effects, variances);
    maps.degrees_of_freedom +=
        static_cast<int>(run.reduced.basis.rows() - run.reduced.basis.cols());
  }
  maps.t = (variances > 0).select(effects / variances.sqrt(), 0);
  maps.z = t_to_z(maps.t, maps.degrees_of_freedom);
  return maps;
}

}  // namespace boldloop
