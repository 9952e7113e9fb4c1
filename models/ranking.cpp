#include "models/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace boldloop {

Indices strongest_first(const Eigen::ArrayXf& scores) {
  Indices order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return std::pair(-scores[i], i); });
  return order;
}

double partial_roc_area(const Eigen::ArrayXf& scores, const std::vector<bool>& positive) {
  const auto positives = static_cast<double>(std::ranges::count(positive, true));
  const double allowed = 0.1 * (static_cast<double>(positive.size()) - positives);
  if (positives == 0 || allowed == 0) return NAN;
  const Indices order = strongest_first(scores);
  double hits = 0;
  double false_alarms = 0;
  double area = 0;
  // Voxels of equal score make one straight piece of the curve.
  for (std::size_t first = 0, end = 0; false_alarms < allowed; first = end) {
    double rise = 0;
    double run = 0;
    do {
      (positive[order[end]] ? rise : run) += 1;
    } while (++end < order.size() && scores[order[end]] == scores[order[first]]);
    const double width = std::min(run, allowed - false_alarms);
    if (run > 0) area += width * (hits + rise * width / run / 2);
    hits += rise;
    false_alarms += run;
  }
  return area / allowed / positives;
}

}  // namespace boldloop
