#pragma once

#include "cli/shared_options.hpp"
#include "offline/maps/activation_map.hpp"

namespace boldloop::cli {

/// How `map` computes its scores.
struct MethodArguments {
  std::string method = "glm";
  std::optional<double> fwhm_mm;
  bool plain_noise = false;
  bool constrained = false;
  std::string kernel;
  std::string reconstruction;
  std::vector<double> parameters;
  std::optional<double> gamma;
  std::optional<int> draws;
  double alpha = 0.05;

  void declare(Command command);
  /// Throws if an option is not the method's. `grid` is the first run's.
  [[nodiscard]] MapOptions options(const Grid& grid) const;
};

}  // namespace boldloop::cli
