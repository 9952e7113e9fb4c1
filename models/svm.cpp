#include <array>
#include <memory>
#include <numeric>

#include <svm.h>

#include "models/classifiers.hpp"

namespace boldloop {
namespace {

struct ModelDeleter {
  void operator()(svm_model* model) const { svm_free_and_destroy_model(&model); }
};

/// Solves LIBSVM's problem on `rows` of a kernel. Writes their coefficients, and returns the bias.
double solve(const Matrix& kernel, const Indices& rows, std::vector<double> targets,
             svm_parameter parameters, Matrix::RowXpr coefficients) {
  [[maybe_unused]] static const bool quiet =
      (svm_set_print_string_function([](const char*) {}), true);
  // A precomputed row starts with its own number, from 1, and ends with an index of -1.
  const int count = static_cast<int>(rows.size());
  const auto nodes =
      std::make_unique_for_overwrite<svm_node[]>(rows.size() * (count + 2));  // NOLINT(*-c-arrays)
  std::vector<svm_node*> starts;
  for (int i = 0; i < count; ++i) {
    svm_node* const row = starts.emplace_back(&nodes[static_cast<std::size_t>(i) * (count + 2)]);
    row[0] = {0, i + 1.0};
    for (int j = 0; j < count; ++j) row[j + 1] = {j + 1, kernel(rows[i], rows[j])};
    row[count + 1] = {-1, 0};
  }
  const svm_problem problem{.l = count, .y = targets.data(), .x = starts.data()};
  parameters.kernel_type = PRECOMPUTED;
  parameters.cache_size = 64;
  parameters.shrinking = 1;
  const std::unique_ptr<svm_model, ModelDeleter> model(svm_train(&problem, &parameters));
  for (int i = 0; i < model->l; ++i) {
    coefficients[rows[model->sv_indices[i] - 1]] = static_cast<float>(model->sv_coef[0][i]);
  }
  return -model->rho[0];
}

struct Machines {
  /// A row for each pair, a column for each row of the kernel.
  Matrix coefficients;
  Eigen::VectorXd biases;
};

/// How far a sample's margin may be off when the solver stops.
double tolerance_for(const Problem& problem) { return problem.is_rough ? 0.1 : 1e-3; }

/// `labels` has one for each row of the kernel.
Machines fit_pairs(const Matrix& kernel, const Labels& labels, const Problem& problem,
                   double cost) {
  const int class_count = problem.class_count;
  std::vector<Indices> members(class_count);
  for (int row = 0; row < std::ssize(labels); ++row) members[labels[row]].push_back(row);
  const auto pairs = class_pairs(class_count);
  Machines machines{Matrix::Zero(std::ssize(pairs), kernel.rows()), Eigen::VectorXd(pairs.size())};
  for (int pair = 0; pair < std::ssize(pairs); ++pair) {
    const Indices& first = members[pairs[pair].first];
    const Indices& second = members[pairs[pair].second];
    Indices rows = first;
    rows.insert(rows.end(), second.begin(), second.end());
    std::vector<double> signs(first.size(), 1);
    signs.resize(rows.size(), -1);
    std::array weighted_signs{1, -1};
    const double half = static_cast<double>(rows.size()) / 2;
    std::array weights{half / static_cast<double>(first.size()),
                       half / static_cast<double>(second.size())};
    machines.biases[pair] = solve(kernel, rows, signs,
                                  {.svm_type = C_SVC,
                                   .eps = tolerance_for(problem),
                                   .C = cost,
                                   .nr_weight = 2,
                                   .weight_label = weighted_signs.data(),
                                   .weight = weights.data()},
                                  machines.coefficients.row(pair));
  }
  return machines;
}

}  // namespace

Fit fit_svm(const Problem& problem, const Hyperparameters& hyper) {
  const Indices rows = problem.labelled();
  const Matrix samples = problem.features(rows, Eigen::all);
  const Machines machines =
      fit_pairs(gram_matrix(samples), pick(problem.labels, rows), problem, hyper.cost);
  return {.maps = product(machines.coefficients, samples).sparseView(),
          .head = {.biases = machines.biases, .paired_classes = problem.class_count},
          .alphas = machines.coefficients};
}

Fit fit_svm_rbf(const Problem& problem, const Hyperparameters& hyper) {
  const Indices rows = problem.labelled();
  const Matrix samples = problem.features(rows, Eigen::all);
  Matrix kernel = gram_matrix(samples);
  const Eigen::VectorXf norms = kernel.diagonal();
  kernel = (static_cast<float>(hyper.gamma) *
            (((2 * kernel).colwise() - norms).rowwise() - norms.transpose()))
               .array()
               .exp();
  const Machines machines = fit_pairs(kernel, pick(problem.labels, rows), problem, hyper.cost);
  Indices support;
  for (int row = 0; row < samples.rows(); ++row) {
    if (!machines.coefficients.col(row).isZero(0)) support.push_back(row);
  }
  // Each map is one voxel.
  Maps identity(samples.cols(), samples.cols());
  identity.setIdentity();
  return {.maps = identity,
          .head = {.biases = Eigen::VectorXd::Zero(samples.cols()),
                   .activation = Head::Activation::radial,
                   .support_vectors = samples(support, Eigen::all),
                   .gamma = hyper.gamma,
                   .mixing = machines.coefficients(Eigen::all, support).cast<double>(),
                   .mixing_biases = machines.biases,
                   .paired_classes = problem.class_count}};
}

Fit fit_svr(const Problem& problem, const Hyperparameters& hyper) {
  const Indices rows = problem.labelled();
  const Matrix samples = problem.features(rows, Eigen::all);
  // On a standardised target, cost and tube mean the same in any unit.
  std::vector<double> targets = pick(problem.targets, rows);
  auto values = Eigen::ArrayXd::Map(targets.data(), std::ssize(targets));
  const double mean = values.mean();
  const double spread = std::sqrt((values - mean).square().mean());
  values = (values - mean) / spread;
  Indices all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  Matrix coefficients = Matrix::Zero(1, samples.rows());
  const double bias =
      solve(gram_matrix(samples), all, targets,
            {.svm_type = EPSILON_SVR, .eps = tolerance_for(problem), .C = hyper.cost, .p = 0.1},
            coefficients.row(0));
  return {.maps = product(coefficients, samples).sparseView(),
          .head = {.biases = Eigen::VectorXd::Constant(1, bias + mean / spread), .gain = spread}};
}

}  // namespace boldloop
