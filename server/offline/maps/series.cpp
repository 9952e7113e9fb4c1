#include "offline/maps/series.hpp"

#include <random>

namespace boldloop {
namespace {

/// A column for each. The spectrum is smoothed: a block design has nearly all its power at one
/// frequency, and surrogates with just that would all be alike.
Eigen::MatrixXd surrogates_of(const MapRun& run, int count, std::mt19937_64& random) {
  constexpr double kSmoothingHz = 0.006;
  const Eigen::MatrixXd& design = run.reduced.basis;
  const Eigen::Index volumes = design.rows();
  const Eigen::MatrixXd cosines = cosine_basis(volumes, volumes);
  const Eigen::ArrayXd power = (cosines.transpose() * design.col(0)).array().square();
  const double width =
      std::max(2 * static_cast<double>(volumes) * run.repetition_time_s * kSmoothingHz, 3.0);
  const Eigen::ArrayXd places =
      Eigen::ArrayXd::LinSpaced(volumes, 0, static_cast<double>(volumes - 1));
  std::normal_distribution<double> normal;
  Eigen::MatrixXd amplitudes(volumes, count);
  for (Eigen::Index k = 0; k < volumes; ++k) {
    const double size =
        std::sqrt((power * (-((places - places[k]) / width).square() / 2).exp()).sum());
    for (double& amplitude : amplitudes.row(k)) amplitude = size * normal(random);
  }
  Eigen::MatrixXd drawn = cosines * amplitudes;
  drawn -= design * (design.transpose() * drawn);
  return drawn.colwise().normalized();
}

}  // namespace

Series standardise(const std::vector<MapRun>& runs, int surrogates) {
  Eigen::Index total = 0;
  for (const MapRun& run : runs) total += run.values.rows();
  Series series{Matrix(runs.front().values.cols(), total), Matrix(1 + surrogates, total)};
  std::mt19937_64 random;  // NOLINT(cert-*): the same runs give the same map.
  Eigen::Index first = 0;
  for (const MapRun& run : runs) {
    const Eigen::Index volumes = run.values.rows();
    const Matrix others = run.reduced.basis.rightCols(run.reduced.basis.cols() - 1).cast<float>();
    const Eigen::RowVectorXf level = column_sums(run.values) / static_cast<float>(volumes);
    Matrix values = run.values.rowwise() - level;
    values -= product(others, product(others.transpose(), values));
    const Eigen::RowVectorXf spreads =
        (column_sums(values.cwiseAbs2()) / static_cast<float>(volumes)).cwiseSqrt();
    values.array().rowwise() *=
        (spreads.array() > 3e-6F * level.array().abs()).select(spreads.array().inverse(), 0).eval();
    series.voxels.middleCols(first, volumes) = values.transpose();

    // A run counts by how well it can show the contrast.
    auto regressors = series.regressors.middleCols(first, volumes);
    regressors.row(0) = (run.reduced.basis.col(0) / run.reduced.scale).cast<float>();
    regressors.bottomRows(surrogates) =
        (surrogates_of(run, surrogates, random) / run.reduced.scale).transpose().cast<float>();
    first += volumes;
  }
  series.regressors.rowwise().normalize();
  return series;
}

}  // namespace boldloop
