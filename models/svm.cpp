#include "models/svm.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <svm.h>

namespace boldloop {
namespace {

struct ModelDeleter {
  void operator()(svm_model* model) const { svm_free_and_destroy_model(&model); }
};

/// Writes the coefficients of `rows`, and returns the bias. Positive margins favour `first`.
double fit_pair(const Matrix& kernel, const Indices& first, const Indices& second, double cost,
                Matrix::ColXpr coefficients) {
  Indices rows = first;
  rows.insert(rows.end(), second.begin(), second.end());
  const std::size_t count = rows.size();

  // A precomputed row starts with its own number, from 1, and ends with an index of -1.
  std::vector<svm_node> nodes;
  nodes.reserve(count * (count + 2));
  std::vector<svm_node*> starts;
  std::vector<double> signs;
  for (std::size_t i = 0; i < count; ++i) {
    starts.push_back(&nodes.emplace_back(svm_node{0, static_cast<double>(i + 1)}));
    int column = 0;
    for (const int other : rows) nodes.push_back({++column, kernel(rows[i], other)});
    nodes.push_back({-1, 0});
    signs.push_back(i < first.size() ? 1 : -1);
  }

  std::array weighted_signs{1, -1};
  const double half = static_cast<double>(count) / 2;
  std::array weights{half / static_cast<double>(first.size()),
                     half / static_cast<double>(second.size())};
  const svm_problem problem{.l = static_cast<int>(count), .y = signs.data(), .x = starts.data()};
  const svm_parameter parameters{.svm_type = C_SVC,
                                 .kernel_type = PRECOMPUTED,
                                 .cache_size = 64,
                                 .eps = 1e-3,
                                 .C = cost,
                                 .nr_weight = 2,
                                 .weight_label = weighted_signs.data(),
                                 .weight = weights.data(),
                                 .shrinking = 1};
  const std::unique_ptr<svm_model, ModelDeleter> model(svm_train(&problem, &parameters));
  for (int i = 0; i < model->l; ++i) {
    coefficients[rows[model->sv_indices[i] - 1]] = static_cast<float>(model->sv_coef[0][i]);
  }
  return -model->rho[0];
}

}  // namespace

PairwiseSvm fit_svm(const Matrix& kernel, const Labels& labels, const Indices& training,
                    int class_count, double cost) {
  [[maybe_unused]] static const bool quiet =
      (svm_set_print_string_function([](const char*) {}), true);
  std::vector<Indices> members(class_count);
  for (const int row : training) members[labels[row]].push_back(row);

  const int pairs = class_count * (class_count - 1) / 2;
  PairwiseSvm svm{.coefficients = Matrix::Zero(kernel.rows(), pairs),
                  .biases = Eigen::VectorXd(pairs)};
  int pair = 0;
  for (int a = 0; a < class_count; ++a) {
    for (int b = a + 1; b < class_count; ++b, ++pair) {
      svm.biases[pair] = fit_pair(kernel, members[a], members[b], cost, svm.coefficients.col(pair));
    }
  }
  return svm;
}

}  // namespace boldloop
