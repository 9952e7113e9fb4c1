#pragma once

#include "cli/shared_options.hpp"
#include "offline/maps/activation_map.hpp"

namespace boldloop::cli {

/// How `map` computes its scores.
struct MethodArguments {
  std::string method;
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
  /// Throws if an option is not the method's.
  [[nodiscard]] MapOptions options(const std::vector<RecordedRun>& runs,
                                   const MaskOptions& mask) const;
};

std::string method_name(MapMethod method);

}  // namespace boldloop::cli
