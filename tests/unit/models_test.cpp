#include <algorithm>

#include "models/metrics.hpp"
#include "support.hpp"

namespace boldloop::test {

TEST_CASE("ANOVA ranks planted features first and never a constant one") {
  Anova early(2, 5);
  Anova late(2, 5);
  for (int i = 0; i < 200; ++i) {
    Eigen::ArrayXf sample = Eigen::ArrayXf::Random(5);
    sample[3] += 2 * static_cast<float>(i % 2);
    sample[1] = 100 * (sample[1] + static_cast<float>(i % 2));
    sample[4] = 0;
    (i < 50 ? early : late).add(sample, i % 2);
  }
  early += late;
  CHECK(early.best_features(2) == Indices{3, 1});
  CHECK(early.significant_features(0.001) == 2);
  CHECK(early.best_features(9).size() == 4);
  CHECK(early.standard_deviations()[0] == Approx(1 / std::sqrt(3)).margin(0.05));
}

TEST_CASE("a class that wins all its pairs has the largest decision") {
  const Head head{.biases = Eigen::Vector3d(0, 0, 0.5), .paired_classes = 3};
  CHECK(head.decide(Eigen::Vector3d(-0.25, 9, 0.5)) == Eigen::Vector3d(-0.25, 0.25, -9));
}

TEST_CASE("calibration recovers the true sharpness") {
  std::mt19937_64 random(1);  // NOLINT(cert-*): repeatable on purpose.
  const Scores decisions = Scores::Random(6000, 3);
  Labels labels;
  for (const auto& row : decisions.rowwise()) {
    const Eigen::VectorXd chances = to_probabilities(row, 2.5);
    labels.push_back(std::discrete_distribution(chances.begin(), chances.end())(random));
  }
  CHECK(calibrate(decisions, labels).sharpness == Approx(2.5).margin(0.15));
  std::ranges::shuffle(labels, random);
  CHECK(calibrate(decisions, labels).sharpness < 0.1);
}

TEST_CASE("folds are whole runs where possible and whole blocks otherwise") {
  Design design{2, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}, {0, 0, 1, 1, 0, 0, 1, 1}};
  CHECK(make_folds(design).unit == "runs");
  CHECK(make_folds(design).held_out(1) == Indices{4, 5, 6, 7});
  design.runs.assign(8, 0);
  design.blocks = number_blocks(design.labels, 0);
  CHECK(make_folds(design).unit == "blocks");
  CHECK(make_folds(design).training(0) == Indices{4, 5, 6, 7});
  CHECK(make_folds({2, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 0, 0}}).unit == "half blocks");
  CHECK(number_blocks({0, -1, 0, -1, -1, 0, 1}, 1) == Indices{0, -1, 0, -1, -1, 1, 2});
}

TEST_CASE("accuracy is balanced and counts no decision as wrong") {
  Confusion confusion(3);
  for (int i = 0; i < 8; ++i) confusion.add(0, 0);
  confusion.add(1, 1);
  confusion.add(1, kNoLabel);
  CHECK(confusion.balanced_accuracy() == 0.75);
  CHECK(confusion.undecided() == 1);
}

TEST_CASE("AUC and lag and interval have their values worked by hand") {
  Outcomes outcomes;
  for (const auto& [truth, block, chance] :
       {std::tuple{0, 0, 0.4}, {0, 0, 0.9}, {1, 1, 0.4}, {1, 1, 0.1}, {0, 2, 0.8}, {0, 2, 0.7}}) {
    outcomes.push_back(
        {truth, chance > 0.5 ? 0 : 1, Eigen::Vector2d(chance, 1 - chance), 0, block});
  }
  CHECK(roc_of(outcomes, 0).area == Approx(7.5 / 8));
  CHECK(mean_lag_volumes(outcomes) == Approx(1.0 / 3));
  CHECK(bootstrap_interval(outcomes, 2) == std::array{0.0, 1.0});
  CHECK(permutation_p_value(outcomes, 2) == Approx(1.0 / 3).margin(0.04));
  // Class 0's blocks are then half right, right and right; class 1's are all right.
  for (const int truth : {0, 1, 1})
    outcomes.push_back({truth, truth, {}, 1, static_cast<int>(outcomes.size())});
  CHECK(bootstrap_interval(outcomes, 2) == std::array{0.75, 1.0});
}

}  // namespace boldloop::test
