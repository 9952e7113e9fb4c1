#include "store/targets.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace boldloop {

void bin_targets(LabelledRuns& data) {
  std::vector<double> values;
  for (const auto& run : data.targets)
    std::ranges::copy_if(run, std::back_inserter(values),
                         [](double value) { return !std::isnan(value); });
  std::ranges::sort(values);
  if (values.empty() || values.front() == values.back()) {
    throw Error(
        "the target '{}' does not vary over the volumes. Name a column of numbers with --target.",
        data.target_name);
  }
  // The lowest value of each bin but the first.
  std::vector<double> edges;
  for (const std::size_t third : {1, 2}) {
    const double edge = values[third * values.size() / 3];
    if (edge > (edges.empty() ? values.front() : edges.back())) edges.push_back(edge);
  }
  if (edges.empty()) edges.push_back(*std::ranges::upper_bound(values, values.front()));
  data.classes = {"low values"};
  for (const double edge : edges) data.classes.push_back(fmt::format("values from {:g}", edge));
  for (const auto& run : data.targets) {
    Labels& labels = data.labels.emplace_back();
    for (const double value : run) {
      labels.push_back(std::isnan(value) ? kNoLabel
                                         : static_cast<int>(std::ranges::upper_bound(edges, value) -
                                                            edges.begin()));
    }
  }
}

}  // namespace boldloop
