#include "models/kernel_cca.hpp"

#include <cmath>

namespace boldloop {
namespace {

using Value = Kernel::Value;
using Parameters = const KernelParameters&;

double log_uniform(double share, double low, double high) {
  return low * std::pow(high / low, share);
}

KernelParameters none(Parameters /*shares*/) { return {}; }
KernelParameters one_scale(Parameters shares) { return {log_uniform(shares[0], 0.3, 5)}; }

Value mixed_tanh(double product, double distance, double b1, double b2, double c) {
  const double value = std::tanh(b1 * product + b2 * distance + c);
  return {value, b1 * (1 - value * value), b2 * (1 - value * value)};
}

constexpr std::array kKernels{
    Kernel{"linear", 0, [](double g, double, Parameters) { return Value{g, 1, 0}; }, none},
    Kernel{"parabolic", 1,
           [](double g, double, Parameters p) {
             return Value{std::pow(g + p[0] * p[0], 2), 2 * (g + p[0] * p[0]), 0};
           },
           one_scale},
    Kernel{"gaussian", 1,
           [](double, double d, Parameters p) {
             const double value = std::exp(-d / (p[0] * p[0]));
             return Value{value, 0, -value / (p[0] * p[0])};
           },
           one_scale},
    Kernel{"inverse", 1,
           [](double, double d, Parameters p) {
             const double value = 1 / std::sqrt(d + p[0] * p[0]);
             return Value{value, 0, -value * value * value / 2};
           },
           one_scale},
    Kernel{"bounded-linear", 1,
           [](double g, double, Parameters p) {
             return Value{std::min(g, p[0]), g < p[0] ? 1.0 : 0.0, 0};
           },
           [](Parameters shares) { return KernelParameters{log_uniform(shares[0], 0.05, 2)}; }},
    Kernel{"square", 0, [](double, double d, Parameters) { return Value{-d / 2, 0, -0.5}; }, none},
    Kernel{"tanh", 2,
           [](double g, double d, Parameters p) { return mixed_tanh(g, d, p[0], 0, p[1]); },
           [](Parameters shares) {
             return KernelParameters{log_uniform(shares[0], 0.1, 10), 2 * shares[1] - 1};
           }},
    Kernel{"mixed-tanh", 3,
           [](double g, double d, Parameters p) { return mixed_tanh(g, d, p[0], p[1], p[2]); },
           [](Parameters shares) {
             // Unrelated volumes lie at a distance of 2, where it must not saturate.
             const double b1 = log_uniform(shares[0], 0.1, 10);
             const double b2 = b1 * (shares[1] - 0.5);
             return KernelParameters{b1, b2, 2 * shares[2] - 1 - 2 * b2};
           }}};

/// rows * V f(eigenvalues) V', without the null space and any negative eigenvalues.
template <typename Function>
Scores through_spectrum(const Scores& rows, const Spectrum& spectrum, Function function) {
  const double least = 1e-6 * spectrum.values.maxCoeff();
  const Eigen::VectorXd factors = spectrum.values.unaryExpr(
      [&](double value) { return value > least && value > 0 ? function(value) : 0; });
  return (rows * spectrum.vectors.transpose()) * factors.asDiagonal() * spectrum.vectors;
}

}  // namespace

std::span<const Kernel> cca_kernels() { return kKernels; }

Scores volume_weights(Scores products, const Scores& regressors, const KernelSettings& settings) {
  const Eigen::Index count = products.rows();
  products /= products.diagonal().mean();
  Scores kernel(count, count);
  Scores by_distance(count, count);
  Eigen::VectorXd slopes = Eigen::VectorXd::Zero(count);
  for (Eigen::Index t = 0; t < count; ++t) {
    for (Eigen::Index s = 0; s < count; ++s) {
      const double distance = std::max(products(t, t) + products(s, s) - 2 * products(t, s), 0.0);
      const Value entry = settings.kernel->at(products(t, s), distance, settings.parameters);
      kernel(t, s) = entry.value;
      by_distance(t, s) = entry.by_distance;
      slopes[t] += entry.by_product - 2 * entry.by_distance;
    }
  }
  kernel.rowwise() -= kernel.colwise().mean().eval();
  kernel.colwise() -= kernel.rowwise().mean().eval();
  const Spectrum spectrum = spectrum_of(std::move(kernel));
  const double scale = spectrum.values.cwiseMax(0).mean();

  // With one regressor, the eigenproblem of regularised kernel CCA is w = (K + gamma I)^-1 x.
  Scores weights;
  if (settings.reconstruction == Reconstruction::derivative) {
    const Scores w = through_spectrum(
        regressors, spectrum, [&](double value) { return 1 / (value / scale + settings.gamma); });
    weights = w * slopes.asDiagonal() + 2 * w * by_distance;
  } else {
    const Scores fitted = through_spectrum(regressors, spectrum, [&](double value) {
      return value / (value + scale * settings.gamma);
    });
    weights =
        through_spectrum(fitted, spectrum_of(products), [](double value) { return 1 / value; });
  }
  const Eigen::VectorXd agreement = (regressors * products).cwiseProduct(weights).rowwise().sum();
  return (agreement.array() < 0)
             .select(-1, Eigen::ArrayXd::Ones(agreement.size()))
             .matrix()
             .asDiagonal() *
         weights;
}

}  // namespace boldloop
