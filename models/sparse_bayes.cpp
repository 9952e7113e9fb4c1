#include "models/sparse_bayes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include <Eigen/Cholesky>

namespace boldloop {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::infinity();
constexpr double kLeastGain = 0.01;
constexpr int kMaxSteps = 1000;
/// Steps look only at this many promising bases; a scan of all comes when those are used up.
constexpr std::size_t kShortlist = 100;

double best_precision(double sparsity, double quality) {
  return sparsity > 0 && quality * quality > sparsity
             ? sparsity * sparsity / (quality * quality - sparsity)
             : kAbsent;
}

double evidence(double precision, double sparsity, double quality) {
  return precision == kAbsent
             ? 0
             : (quality * quality / (precision + sparsity) - std::log1p(sparsity / precision)) / 2;
}

double gain_of(double precision, double sparsity, double quality) {
  return evidence(best_precision(sparsity, quality), sparsity, quality) -
         evidence(precision, sparsity, quality);
}

}  // namespace

SparseBayes::SparseBayes(const Matrix& bases, Eigen::VectorXd targets, Eigen::VectorXd importance)
    : targets_(std::move(targets)),
      importance_(std::move(importance)),
      design_(Scores::Ones(1, bases.cols())),
      weights_(Eigen::VectorXd::Zero(1)),
      precisions_(Eigen::VectorXd::Constant(1, 1e-6)) {
  find_mode();
  for (int steps = 0, before = -1; steps > before && steps < kMaxSteps;) {
    before = steps;
    const Factors all = factors(bases);
    // The gain of adding a basis rises with this ratio.
    Eigen::ArrayXd promise = (all.sparsity > 0).select(all.quality.square() / all.sparsity, 0);
    promise(active_) = 0;
    Indices numbers(bases.rows());
    std::iota(numbers.begin(), numbers.end(), 0);
    std::erase_if(numbers, [&](int i) { return promise[i] <= 1; });
    const auto last =
        numbers.begin() + static_cast<std::ptrdiff_t>(std::min(kShortlist, numbers.size()));
    std::ranges::nth_element(numbers, last, std::greater(), [&](int i) { return promise[i]; });
    numbers.erase(last, numbers.end());
    const Matrix candidates = bases(numbers, Eigen::all);
    while (steps < kMaxSteps && step(candidates, numbers)) ++steps;
  }
}

void SparseBayes::find_mode() {
  const auto loss = [&](const Eigen::VectorXd& weights) {
    const Eigen::ArrayXd margins =
        (design_.transpose() * weights).array() * (2 * targets_.array() - 1);
    return ((-margins).max(0) + (1 + (-margins.abs()).exp()).log()).matrix().dot(importance_) +
           weights.cwiseAbs2().dot(precisions_) / 2;
  };
  for (int iteration = 0;; ++iteration) {
    const Eigen::ArrayXd chances = 1 / (1 + (-(design_.transpose() * weights_)).array().exp());
    curvature_ = importance_.array() * chances * (1 - chances);
    errors_ = importance_.array() * (targets_.array() - chances);
    Eigen::MatrixXd hessian = precisions_.asDiagonal();
    hessian.selfadjointView<Eigen::Lower>().rankUpdate(design_ *
                                                       curvature_.cwiseSqrt().asDiagonal());
    const Eigen::LLT<Eigen::MatrixXd> factor(hessian);
    const Eigen::VectorXd slope = design_ * errors_ - precisions_.cwiseProduct(weights_);
    Eigen::VectorXd change = factor.solve(slope);
    const double decrement = change.dot(slope);
    if (decrement < 1e-4 || iteration == 50) {
      whitening_ =
          factor.matrixL().solve(Eigen::MatrixXd::Identity(hessian.rows(), hessian.rows()));
      return;
    }
    if (decrement > 0.1) {  // Near the mode a full step is safe.
      const double before = loss(weights_);
      // Dropping one of several bases that cancel can leave every sample far on one side, where
      // there is no curvature to follow. Weights of zero are then the better start.
      if (before > 2 * std::numbers::ln2 * importance_.sum()) change = -weights_;
      for (int halving = 0; halving < 60 && loss(weights_ + change) > before; ++halving)
        change /= 2;
    }
    weights_ += change;
  }
}

SparseBayes::Factors SparseBayes::factors(const Matrix& bases) const {
  constexpr Eigen::Index kRowsInCache = 1024;
  const Eigen::Index size = design_.rows();
  Matrix probes(size + 1, bases.cols());
  probes << product(whitening_.cast<float>(), (design_ * curvature_.asDiagonal()).cast<float>()),
      errors_.transpose().cast<float>();
  const Eigen::RowVectorXf curvature = curvature_.cast<float>();
  Factors result{Eigen::ArrayXd(bases.rows()), Eigen::ArrayXd(bases.rows())};
  Matrix part;
  for (Eigen::Index first = 0; first < bases.rows(); first += kRowsInCache) {
    part = bases.middleRows(first, std::min(kRowsInCache, bases.rows() - first));
    const Matrix overlaps = product_transposed(part, probes);
    for (Eigen::Index i = 0; i < part.rows(); ++i) {
      const float whole = part.row(i).cwiseAbs2().dot(curvature);
      const float left = whole - overlaps.row(i).head(size).squaredNorm();
      result.sparsity[first + i] = left > 1e-5F * whole ? left : 0;  // Less is rounding.
      result.quality[first + i] = overlaps(i, size);
    }
  }
  return result;
}

bool SparseBayes::step(const Matrix& candidates, const Indices& numbers) {
  struct Change {
    double gain = kLeastGain;
    double precision = 0;
    int row = 0;
    int candidate = -1;
  } best;
  for (int row = 1; row < design_.rows(); ++row) {
    const double variance = whitening_.col(row).squaredNorm();
    const double sparsity = 1 / variance - precisions_[row];
    const double quality = weights_[row] / variance;
    const double gain = gain_of(precisions_[row], sparsity, quality);
    if (gain > best.gain) best = {gain, best_precision(sparsity, quality), row};
  }
  const Factors outside = factors(candidates);
  for (int i = 0; i < candidates.rows(); ++i) {
    const double gain = gain_of(kAbsent, outside.sparsity[i], outside.quality[i]);
    if (gain > best.gain && std::ranges::count(active_, numbers[i]) == 0) {
      best = {gain, best_precision(outside.sparsity[i], outside.quality[i]),
              static_cast<int>(design_.rows()), i};
    }
  }
  if (best.row == 0) return false;

  const auto resize = [&](Eigen::Index rows) {
    design_.conservativeResize(rows, Eigen::NoChange);
    weights_.conservativeResize(rows);
    precisions_.conservativeResize(rows);
    active_.resize(rows - 1);
  };
  if (best.candidate >= 0) {
    resize(best.row + 1);
    design_.row(best.row) = candidates.row(best.candidate).cast<double>();
    weights_[best.row] =
        outside.quality[best.candidate] / (best.precision + outside.sparsity[best.candidate]);
    active_.back() = numbers[best.candidate];
  }
  precisions_[best.row] = best.precision;
  if (best.precision == kAbsent) {
    const Eigen::Index last = design_.rows() - 1;
    design_.row(best.row) = design_.row(last);
    weights_[best.row] = weights_[last];
    precisions_[best.row] = precisions_[last];
    active_[best.row - 1] = active_.back();
    resize(last);
  }
  find_mode();
  return true;
}

}  // namespace boldloop
