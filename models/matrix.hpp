#pragma once

#include <vector>

#include <Eigen/Core>

namespace boldloop {

/// One sample in each row.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Scores = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Indices = std::vector<int>;

/// Class numbers from 0.
using Labels = std::vector<int>;
inline constexpr int kNoLabel = -1;

template <typename Item>
std::vector<Item> pick(const std::vector<Item>& items, const Indices& positions) {
  std::vector<Item> picked;
  picked.reserve(positions.size());
  for (const int position : positions) picked.push_back(items[position]);
  return picked;
}

/// features * features', on the calling thread.
Matrix gram_matrix(const Matrix& features);

}  // namespace boldloop
