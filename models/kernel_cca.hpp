#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "models/matrix.hpp"

/// Kernel CCA between volumes and one regressor (Yang et al. 2018; Han et al. 2025). It needs only
/// the volumes' inner products G, and yields a weight for each volume.
namespace boldloop {

using KernelParameters = std::array<double, 3>;

struct Kernel {
  /// An entry of the kernel, and its slopes with the inner product and the squared distance.
  struct Value {
    double value = 0;
    double by_product = 0;
    double by_distance = 0;
  };

  std::string_view name;
  int parameter_count = 0;
  Value (*at)(double product, double distance, const KernelParameters&) = nullptr;
  /// Maps three uniform numbers from 0 to 1 onto the parameters' plausible ranges.
  KernelParameters (*spread)(const KernelParameters&) = nullptr;
};

/// All eight, the linear one first.
std::span<const Kernel> cca_kernels();

/// How the solution is led from the kernel's space back to the voxels.
enum class Reconstruction : std::uint8_t { derivative, pseudo_inverse };

struct KernelSettings {
  const Kernel* kernel = cca_kernels().data();
  KernelParameters parameters{};
  /// The ridge, against a kernel whose diagonal is 1 on average.
  double gamma = 1;
  Reconstruction reconstruction = Reconstruction::derivative;
};

/// A row of weights u for each row of `regressors`. A map is the volumes summed with them, and then
/// filtered as G's were. The scale of `products` does not matter.
Scores volume_weights(Scores products, const Scores& regressors, const KernelSettings& settings);

}  // namespace boldloop
