#include <numeric>

#include <Eigen/LU>
#include <svm.h>

#include "models/chain.hpp"
#include "models/metrics.hpp"
#include "models/networks.hpp"
#include "models/sbc.hpp"
#include "models/sparse_bayes.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

/// Blocks of five in a fixed order, then a row of rest. Feature k rises by `signal` in class k.
Problem planted(int rows, int features, int classes, float signal, int seed = 1) {
  std::mt19937_64 random(seed);
  std::normal_distribution<float> normal;
  Problem problem{.features = Matrix(rows, features), .class_count = classes};
  for (int row = 0; row < rows; ++row) {
    for (float& value : problem.features.row(row)) value = normal(random);
    const int label = row % 6 == 5 ? kNoLabel : row / 6 % classes;
    if (label != kNoLabel) problem.features(row, label) += signal;
    problem.labels.push_back(label);
    problem.blocks.push_back(row / 6);
    problem.steps_s.push_back(row == 0 ? HUGE_VAL : 2);
  }
  problem.features /= std::sqrt(static_cast<float>(features));
  return problem;
}

double accuracy(const Fit& fit, const Problem& test) {
  const Scores evidence = fit.decisions(test.features);
  ForwardFilter filter(fit.persistence_s);
  Confusion confusion(test.class_count);
  for (int row = 0; row < evidence.rows(); ++row) {
    int decoded = 0;
    filter.next(evidence.row(row), test.steps_s[row]).maxCoeff(&decoded);
    if (test.labels[row] != kNoLabel) confusion.add(test.labels[row], decoded);
  }
  return confusion.balanced_accuracy();
}

/// LIBSVM's own decision values for `test`, with its own kernel.
Scores libsvm_values(const Problem& problem, std::vector<double> targets, const Matrix& test,
                     svm_parameter parameters, int count) {
  const auto nodes_of = [](const auto& row) {
    std::vector<svm_node> nodes;
    for (const float value : row) nodes.push_back({static_cast<int>(nodes.size()) + 1, value});
    nodes.push_back({-1, 0});
    return nodes;
  };
  std::vector<std::vector<svm_node>> samples;
  std::vector<svm_node*> starts;
  for (const int row : problem.labelled())
    starts.push_back(samples.emplace_back(nodes_of(problem.features.row(row))).data());
  parameters.cache_size = 64;
  parameters.eps = 1e-3;
  const svm_problem data{static_cast<int>(starts.size()), targets.data(), starts.data()};
  svm_model* model = svm_train(&data, &parameters);
  Scores values(test.rows(), count);
  for (int row = 0; row < test.rows(); ++row)
    svm_predict_values(model, nodes_of(test.row(row)).data(), values.row(row).data());
  svm_free_and_destroy_model(&model);
  return values;
}

}  // namespace

TEST_CASE("every classifier finds planted features and scores chance on noise in a fixed order") {
  const Hyperparameters hyper{.members = 15, .subspace = 0.5, .vote = GENERATE(false, true)};
  for (const Classifier& classifier : classifiers()) {
    if (classifier.name == "svr" || (hyper.vote && classifier.name != "rs-sbc")) continue;
    INFO(classifier.name);
    CHECK(accuracy(classifier.fit(planted(216, 30, 3, 3), hyper), planted(720, 30, 3, 3, 2)) >
          0.85);
    CHECK(accuracy(classifier.fit(planted(216, 30, 3, 0), hyper), planted(7200, 30, 3, 0, 2)) ==
          Approx(1.0 / 3).margin(0.03));
  }
}

TEST_CASE("a rare class counts as much as a common one") {
  Problem problem{.features = Matrix(220, 1),
                  .class_count = 2,
                  .labels = Labels(200, 0),
                  .steps_s = std::vector(220, HUGE_VAL)};
  problem.features.col(0) << Eigen::VectorXf::LinSpaced(200, -1, 3),
      Eigen::VectorXf::LinSpaced(20, -3, 1);
  problem.labels.resize(220, 1);
  for (const char* name : {"svm", "svm-rbf", "lda", "logistic", "nn", "crf", "sbc", "sbc-lin"}) {
    INFO(name);
    const Scores decisions =
        find_classifier(name)->fit(problem, {.cost = 0.3}).decisions(Matrix{{0.6F}, {-0.6F}});
    CHECK(decisions(0, 0) > decisions(0, 1));
    CHECK(decisions(1, 0) < decisions(1, 1));
  }
}

TEST_CASE("our LIBSVM models predict as LIBSVM itself does") {
  Problem problem = planted(108, 12, 3, 2);
  const Matrix test = planted(30, 12, 3, 2, 2).features;
  const Labels labels = pick(problem.labels, problem.labelled());
  for (const int kernel : {LINEAR, RBF}) {
    const Fit fit = (kernel == RBF ? fit_svm_rbf : fit_svm)(problem, {.cost = 3, .gamma = 0.4});
    const Scores theirs =
        libsvm_values(problem, {labels.begin(), labels.end()}, test,
                      {.svm_type = C_SVC, .kernel_type = kernel, .gamma = 0.4, .C = 3}, 3);
    const Scores projections = fit.projections(test);
    for (int row = 0; row < test.rows(); ++row) {
      CHECK((fit.head.margins(projections.row(row)) - theirs.row(row).transpose()).norm() < 0.01);
    }
  }
  // The standard deviation of these targets is 10 * sqrt(2 / 3).
  for (const int label : problem.labels) problem.targets.push_back(50 + 10 * label);
  const double spread = 10 * std::sqrt(2.0 / 3);
  const Scores theirs = libsvm_values(
      problem, pick(problem.targets, problem.labelled()), test,
      {.svm_type = EPSILON_SVR, .kernel_type = LINEAR, .C = spread, .p = 0.1 * spread}, 1);
  CHECK((fit_svr(problem, {}).decisions(test) - theirs).cwiseAbs().maxCoeff() < 0.05);
}

TEST_CASE("LDA solves its textbook equation whether data are wide or tall") {
  const Problem problem = planted(48, GENERATE(10, 90), 2, 2);
  const Eigen::Index width = problem.features.cols();
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Identity(width, width) * 0.3 / width;
  Eigen::VectorXd difference = Eigen::VectorXd::Zero(width);
  for (const int label : {0, 1}) {
    const Eigen::MatrixXd own =
        problem.features(problem.rows_of(label, label), Eigen::all).cast<double>();
    const Eigen::MatrixXd centred = own.rowwise() - own.colwise().mean();
    covariance += 0.7 * centred.transpose() * centred / 40;
    difference += (1 - 2 * label) * own.colwise().mean();
  }
  const Matrix maps = fit_lda(problem, {.shrinkage = 0.3}).maps;
  CHECK((maps.row(0) - maps.row(1))
            .transpose()
            .cast<double>()
            .isApprox(covariance.inverse() * difference, 1e-3));
}

TEST_CASE("every gradient agrees with finite differences") {
  const Problem problem = planted(36, 4, 3, 1);
  for (const auto& [objective, size] : {std::pair{logistic_objective(problem, 2), 15},
                                        {network_objective(problem, 2), 8 * kHiddenUnits + 3},
                                        {crf_objective(problem, {}, true), 16},
                                        {crf_objective(problem, {}, false), 16}}) {
    const Eigen::VectorXd at = Eigen::VectorXd::Random(size);
    Eigen::VectorXd gradient(size);
    Eigen::VectorXd unused(size);
    objective(at, gradient);
    for (int i = 0; i < size; ++i) {
      const Eigen::VectorXd step = 0.005 * Eigen::VectorXd::Unit(size, i);
      CHECK(gradient[i] ==
            Approx((objective(at + step, unused) - objective(at - step, unused)) / 0.01)
                .margin(0.003));
    }
  }
}

TEST_CASE("the chain's marginals are those of enumerating every path") {
  const std::vector<double> steps_s{HUGE_VAL, 2, 6, 2, 1};
  const Scores evidence = 2 * Scores::Random(5, 3);
  const auto enumerate = [&](int length, int row) {
    Eigen::Vector3d sums = Eigen::Vector3d::Zero();
    for (int path = 0; path < std::pow(3, length); ++path) {
      const auto state = [&](int t) { return path / static_cast<int>(std::pow(3, t)) % 3; };
      double weight = 1;
      for (int t = 0; t < length; ++t) {
        const double keep = std::exp(-steps_s[t] / 7);
        weight *= std::exp(evidence(t, state(t))) *
                  ((1 - keep) / 3 + (t > 0 && state(t) == state(t - 1) ? keep : 0));
      }
      sums[state(row)] += weight;
    }
    return Eigen::Vector3d(sums / sums.sum());
  };
  const Chain chain(steps_s, 7);
  ForwardFilter filter(7);
  for (int row = 0; row < 5; ++row) {
    CHECK(
        to_probabilities(chain.marginals(evidence, false).row(row), 1).isApprox(enumerate(5, row)));
    CHECK(to_probabilities(chain.marginals(evidence, true).row(row), 1)
              .isApprox(enumerate(row + 1, row)));
    CHECK(filter.next(evidence.row(row), steps_s[row])
              .array()
              .exp()
              .matrix()
              .isApprox(enumerate(row + 1, row)));
  }
}

TEST_CASE("sparsity and quality equal their definitions") {
  const Problem problem = planted(60, 8, 2, 1);
  const Matrix bases = problem.features(problem.labelled(), Eigen::all).transpose();
  const Eigen::VectorXd targets =
      Eigen::VectorXi::Map(pick(problem.labels, problem.labelled()).data(), 50).cast<double>();
  const SparseBayes fit(bases, targets, Eigen::VectorXd::Ones(50));
  Eigen::MatrixXd design(50, fit.active().size() + 1);
  design << Eigen::VectorXd::Ones(50), bases(fit.active(), Eigen::all).transpose().cast<double>();
  const Eigen::ArrayXd logits =
      (design.rightCols(fit.active().size()) * fit.weights()).array() + fit.bias();
  const Eigen::ArrayXd chances = 1 / (1 + (-logits).exp());
  const Eigen::VectorXd variances = 1 / (chances * (1 - chances));
  const Eigen::MatrixXd inverse =
      (Eigen::MatrixXd(variances.asDiagonal()) +
       design * fit.precisions().cwiseInverse().asDiagonal() * design.transpose())
          .inverse();
  const Eigen::VectorXd working = logits + variances.array() * (targets.array() - chances);
  const Matrix other = Matrix::Random(1, 50);
  const Eigen::VectorXd basis = other.transpose().cast<double>();
  CHECK(fit.factors(other).sparsity[0] == Approx(basis.dot(inverse * basis)).epsilon(1e-3));
  CHECK(fit.factors(other).quality[0] == Approx(basis.dot(inverse * working)).margin(0.02));
}

TEST_CASE("usability and coverage have their known values") {
  CHECK(usability(200, 10, 40, 20) == Approx(0.118).margin(0.001));
  CHECK(coverage(200, 10, 40, 20) == Approx(0.891).margin(0.001));
}

TEST_CASE("a chosen ensemble covers and its predictive map holds the planted voxels") {
  const Problem problem = planted(72, 60, 2, 3);
  Hyperparameters hyper;
  choose_ensemble(problem, hyper);
  CHECK(coverage(60, 50, static_cast<int>(std::lround(60 * hyper.subspace)), hyper.members) >=
        0.999);
  Eigen::RowVectorXf map = predictive_map(problem, hyper, 3);
  CHECK(map[0] > map.tail(58).cwiseAbs().maxCoeff());
  CHECK(-map[1] > map.tail(58).cwiseAbs().maxCoeff());
  const Maps sparse = fit_sbc(planted(144, 5000, 2, 3), {}).maps;
  CHECK(sparse.nonZeros() < 30);
  CHECK(sparse.coeff(0, 0) > 0);
}

}  // namespace boldloop::test
