#include "models/pairwise_head.hpp"

#include <algorithm>
#include <limits>

namespace boldloop {

Eigen::VectorXd PairwiseHead::decide(const Eigen::VectorXd& projections) const {
  Eigen::VectorXd decisions =
      Eigen::VectorXd::Constant(class_count, std::numeric_limits<double>::infinity());
  int pair = 0;
  for (int a = 0; a < class_count; ++a) {
    for (int b = a + 1; b < class_count; ++b, ++pair) {
      const double margin = projections[pair] + biases[pair];
      decisions[a] = std::min(decisions[a], margin);
      decisions[b] = std::min(decisions[b], -margin);
    }
  }
  return decisions;
}

}  // namespace boldloop
