#include "offline/maps/thresholds.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/distributions/normal.hpp>

namespace boldloop {
namespace {

/// `tail` gives the chance of a score from its argument up. None below `least` can pass.
template <typename Tail>
double fdr_threshold(const Eigen::ArrayXf& scores, double least, double alpha, Tail tail) {
  std::vector<float> sorted;
  std::ranges::copy_if(scores, std::back_inserter(sorted),
                       [&](float score) { return score > least; });
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const double share =
        static_cast<double>(sorted.size() - i) / static_cast<double>(scores.size());
    if (tail(sorted[i]) <= alpha * share) return std::nextafter(sorted[i], -HUGE_VALF);
  }
  return HUGE_VAL;
}

}  // namespace

Thresholds normal_thresholds(const Eigen::ArrayXf& z, double alpha) {
  const auto z_of = [](double tail) { return quantile(complement(boost::math::normal(), tail)); };
  const auto tail = [](double score) { return std::erfc(score / std::numbers::sqrt2) / 2; };
  return {z_of(alpha), fdr_threshold(z, z_of(alpha), alpha, tail),
          z_of(alpha / static_cast<double>(z.size()))};
}

Thresholds surrogate_thresholds(const Eigen::ArrayXf& scores, const Matrix& surrogates,
                                double alpha) {
  std::vector<float> null(surrogates.size());
  Matrix::Map(null.data(), surrogates.rows(), surrogates.cols()) = surrogates.cwiseAbs();
  const double total = 2 * static_cast<double>(null.size());
  const auto border = null.begin() + static_cast<std::ptrdiff_t>(alpha * total);
  std::ranges::nth_element(null, border, std::greater());
  std::sort(null.begin(), border, std::greater());
  const auto tail = [&](float score) {
    return static_cast<double>(std::upper_bound(null.begin(), border, score, std::greater()) -
                               null.begin() + 1) /
           (total + 1);
  };

  Eigen::RowVectorXf maxima(2 * surrogates.cols());
  maxima << surrogates.colwise().maxCoeff(), -surrogates.colwise().minCoeff();
  std::ranges::sort(maxima, std::greater());
  const auto rank = static_cast<Eigen::Index>(alpha * static_cast<double>(maxima.size() + 1));
  return {*border, fdr_threshold(scores, *border, alpha, tail),
          rank > 0 ? maxima[rank - 1] : HUGE_VAL};
}

}  // namespace boldloop
