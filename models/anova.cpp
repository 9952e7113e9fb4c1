#include "models/anova.hpp"

#include <algorithm>

#include <boost/math/special_functions/beta.hpp>

namespace boldloop {

Anova::Anova(int class_count, Eigen::Index feature_count)
    : counts_(Eigen::VectorXd::Zero(class_count)),
      sums_(Eigen::MatrixXf::Zero(feature_count, class_count)),
      squares_(Eigen::ArrayXf::Zero(feature_count)) {}

void Anova::add(const Eigen::ArrayXf& sample, int label) {
  counts_[label] += 1;
  sums_.col(label).array() += sample;
  squares_ += sample.square();
}

Anova& Anova::operator+=(const Anova& other) {
  counts_ += other.counts_;
  sums_ += other.sums_;
  squares_ += other.squares_;
  return *this;
}

Eigen::ArrayXf Anova::standard_deviations() const {
  const auto count = static_cast<float>(counts_.sum());
  return (squares_ / count - (sums_.rowwise().sum().array() / count).square()).max(0).sqrt();
}

Eigen::ArrayXf Anova::explained_shares() const {
  const auto total = static_cast<float>(counts_.sum());
  const Eigen::ArrayXf mean = sums_.rowwise().sum().array() / total;
  Eigen::ArrayXf between = Eigen::ArrayXf::Zero(mean.size());
  for (Eigen::Index label = 0; label < counts_.size(); ++label) {
    const auto size = static_cast<float>(counts_[label]);
    if (size > 0) between += size * (sums_.col(label).array() / size - mean).square();
  }
  return between / (total * standard_deviations().square());
}

int Anova::significant_features(double error_rate) const {
  const auto classes = static_cast<double>(counts_.size());
  const double critical =
      boost::math::ibetac_inv((classes - 1) / 2, (counts_.sum() - classes) / 2,
                              error_rate / static_cast<double>(squares_.size()));
  return static_cast<int>((explained_shares() > critical).count());
}

Indices Anova::best_features(int count) const {
  const Eigen::ArrayXf spread = standard_deviations();
  const Eigen::ArrayXf share = explained_shares();

  // Below this share of the typical spread, all that varies is rounding.
  const float floor = 1e-3F * spread.mean();
  Indices features;
  for (int feature = 0; feature < spread.size(); ++feature) {
    if (spread[feature] > floor) features.push_back(feature);
  }
  const auto last = features.begin() + std::min<std::ptrdiff_t>(count, std::ssize(features));
  const auto better = [&](int a, int b) {
    return share[a] > share[b] || (share[a] == share[b] && a < b);
  };
  std::ranges::nth_element(features, last, better);
  features.erase(last, features.end());
  std::ranges::sort(features, better);
  return features;
}

Eigen::ArrayXf taper(Eigen::Index count) {
  const Eigen::ArrayXf squares = Eigen::ArrayXf::LinSpaced(count, 0, -3).exp();
  return (squares / squares.sum()).sqrt();
}

}  // namespace boldloop
