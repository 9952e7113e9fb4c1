#include "offline/maps/kernel_map.hpp"

#include <algorithm>

#include <boost/random/sobol.hpp>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "models/ranking.hpp"

namespace boldloop {

Indices shuffle_by_rank(const Indices& strongest_first, std::size_t active) {
  Indices partners = strongest_first;
  const auto border = partners.begin() + static_cast<std::ptrdiff_t>(active);
  std::reverse(partners.begin(), border);
  std::reverse(border, partners.end());
  Indices sources(partners.size());
  for (std::size_t rank = 0; rank < partners.size(); ++rank)
    sources[strongest_first[rank]] = partners[rank];
  return sources;
}

KernelMap::KernelMap(const Series& series, const MaskedGrid& grid,
                     const std::array<Filter, 7>& filters)
    : series_(&series), grid_(&grid), filter_(summed_autocorrelation(filters)) {
  if (series.voxels.cols() > kMaxVolumes) {
    throw Error("kcca takes up to {} volumes, not {}. Give fewer runs, or use another --method.",
                kMaxVolumes, series.voxels.cols());
  }
  products_ = inner_products(series.voxels);
  if (products_.trace() <= 0)
    throw Error("no voxel in the mask changes over time. Check mask and runs.");
}

Scores KernelMap::inner_products(const Matrix& voxels) const {
  const Scores half = grid_->quadratic_form(half_of(filter_), voxels).cast<double>();
  return half + half.transpose();
}

Matrix KernelMap::maps_of(const Matrix& voxels, const Scores& products, Eigen::Index regressors,
                          const KernelSettings& settings) const {
  const Scores weights =
      volume_weights(products, series_->regressors.topRows(regressors).cast<double>(), settings);
  const Matrix unit =
      (weights.array().colwise() / weights.rowwise().norm().array().max(1e-300)).cast<float>();
  return grid_->apply(filter_, product_transposed(voxels, unit));
}

Matrix KernelMap::scores(const KernelSettings& settings) const {
  const Matrix maps = maps_of(series_->voxels, products_, series_->regressors.rows(), settings);
  const float spread =
      std::sqrt(maps.rightCols(std::max<Eigen::Index>(maps.cols() - 1, 1)).array().square().mean());
  if (!(spread > 0))
    throw Error(
        "at these parameters the kernel is flat, and shows nothing. Leave them out, to have them "
        "tuned.");
  return maps / spread;
}

double KernelMap::stability(const KernelSettings& settings) const {
  const Indices ranked = strongest_first(maps_of(series_->voxels, products_, 1, settings).col(0));
  const std::size_t active = std::max<std::size_t>(ranked.size() / 10, 1);
  std::vector<bool> labels(ranked.size());
  for (std::size_t rank = 0; rank < active; ++rank) labels[ranked[rank]] = true;
  const Matrix shuffled = series_->voxels(shuffle_by_rank(ranked, active), Eigen::all);
  return partial_roc_area(maps_of(shuffled, inner_products(shuffled), 1, settings).col(0), labels);
}

KernelSettings KernelMap::tune(KernelSettings settings, int draws, std::optional<double> gamma,
                               bool fixed_parameters) const {
  boost::random::sobol sequence(4);
  const auto next = [&] { return std::ldexp(static_cast<double>(sequence()), -64); };
  std::vector<KernelSettings> drawn;
  for (int i = 0; i < draws; ++i) {
    settings.gamma = gamma.value_or(std::pow(10, 4 * next() - 2));
    const KernelParameters shares{next(), next(), next()};
    if (!fixed_parameters) settings.parameters = settings.kernel->spread(shares);
    drawn.push_back(settings);
  }
  Progress progress("Tuning the kernel", drawn.size());
  std::vector<double> stabilities(drawn.size());
  // Each draw holds a copy of the data, so only a few run at once; each is parallel inside too.
  constexpr std::size_t kAtOnce = 4;
  parallel_for(kAtOnce, [&](std::size_t first) {
    for (std::size_t i = first; i < drawn.size(); i += kAtOnce) {
      stabilities[i] = stability(drawn[i]);
      progress.advance();
    }
  });
  return drawn[std::ranges::max_element(stabilities) - stabilities.begin()];
}

}  // namespace boldloop
